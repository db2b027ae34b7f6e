//! The schemas in `tools/list`, cut to what a model needs, since it pays for them in every turn.

use rmcp::model::JsonObject;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

/// A tool's description, and the schema of its arguments.
pub(super) fn input<T: JsonSchema>() -> (String, JsonObject) {
    let settings = SchemaSettings::draft2020_12().with_transform(RecursiveTransform(simplify));
    let mut schema = inlined::<T>(settings);
    schema.remove("title");
    let description = schema.remove("description").unwrap_or_default();
    (description.as_str().unwrap_or_default().to_owned(), schema)
}

/// The keys of an answer and their types, without what lies inside them.
pub(super) fn output<T: JsonSchema>() -> JsonObject {
    let whole = Value::Object(inlined::<T>(SchemaSettings::draft2020_12().for_serialize()));
    let mut keys = JsonObject::new();
    collect_keys(&whole, &mut keys);
    JsonObject::from_iter([("type".into(), "object".into()), ("properties".into(), keys.into())])
}

fn inlined<T: JsonSchema>(mut settings: SchemaSettings) -> JsonObject {
    (settings.inline_subschemas, settings.meta_schema) = (true, None);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    std::mem::take(schema.ensure_object())
}

/// Leaves one type and a plain list of words, which is all that some clients understand.
fn simplify(schema: &mut Schema) {
    let Some(fields) = schema.as_object_mut() else { return };
    let is_null = |choice: &&Value| choice["type"] == "null";
    if let Some(Value::Array(choices)) = fields.get("anyOf")
        && let [Value::Object(only)] =
            choices.iter().filter(|it| !is_null(it)).collect::<Vec<_>>()[..]
    {
        for (key, value) in only.clone() {
            fields.entry(key).or_insert(value);
        }
        fields.remove("anyOf");
    }
    if let Some(Value::Array(choices)) = fields.get("oneOf")
        && let Some(words) = choices.iter().map(|it| it.get("const").cloned()).collect()
    {
        fields.remove("oneOf");
        fields.extend([("type".into(), "string".into()), ("enum".into(), Value::Array(words))]);
    }
    if let Some(types) = fields.get_mut("type").filter(|types| types[1] == "null") {
        *types = types[0].take();
    }
    if let Some(Value::String(text)) = fields.get_mut("description") {
        *text = text.replace('\n', " ");
    }
    fields.retain(|key, value| key != "format" && !value.is_null());
}

fn collect_keys(schema: &Value, keys: &mut JsonObject) {
    for (key, inner) in schema["properties"].as_object().into_iter().flatten() {
        let outline = match types(inner).as_slice() {
            [] => json!({}),
            [only] => json!({ "type": only }),
            several => json!({ "type": several }),
        };
        keys.insert(key.clone(), outline);
    }
    choices(schema).for_each(|choice| collect_keys(choice, keys));
}

fn types(schema: &Value) -> Vec<&str> {
    let mut types: Vec<_> = match &schema["type"] {
        Value::String(only) => vec![only.as_str()],
        Value::Array(several) => several.iter().filter_map(Value::as_str).collect(),
        _ => choices(schema).flat_map(types).collect(),
    };
    types.sort_unstable();
    types.dedup();
    types
}

fn choices(schema: &Value) -> impl Iterator<Item = &Value> {
    ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten()
}
