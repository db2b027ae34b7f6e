//! Everything that a script can depend on, as lines of text.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

/// Ends the line of a key that is never left out, or of an argument that may be.
pub(super) const STRONGER: [&str; 2] = [" always", " optional"];

/// The lines of each binary, and of each file that has a schema.
pub(super) fn today() -> BTreeMap<String, BTreeSet<String>> {
    let binaries = drover::commands::all().into_iter();
    let mut all: BTreeMap<_, _> =
        binaries.map(|it| (it.get_name().to_owned(), usage(it))).collect();
    for (name, schema) in drover::commands::schemas() {
        let (owner, flag) = name.split_once('.').unwrap_or((name, "json"));
        all.entry(owner.to_owned()).or_default().extend(keys(flag, schema.as_value()));
    }
    all
}

pub(super) fn usage(mut command: clap::Command) -> BTreeSet<String> {
    command.build();
    let mut lines = BTreeSet::new();
    for argument in command.get_arguments() {
        let longs = argument.get_long().into_iter();
        let longs = longs.chain(argument.get_all_aliases().unwrap_or_default());
        let names = (longs.map(|long| format!("flag --{long}")))
            .chain(argument.get_short().map(|short| format!("flag -{short}")))
            .chain(argument.get_index().map(|place| format!("argument {place}")));
        let takes_value = argument.get_action().takes_values();
        let kind = if takes_value { "value" } else { "switch" };
        let need = if argument.is_required_set() { "" } else { " optional" };
        for name in names {
            lines.insert(format!("{name} {kind}{need}"));
            if matches!(argument.get_action(), clap::ArgAction::Append) {
                lines.insert(format!("{name} repeats"));
            }
            let words = argument.get_possible_values().into_iter().filter(|_| takes_value);
            lines.extend(words.map(|word| format!("{name} = {}", word.get_name())));
        }
    }
    let help = command.get_after_help().unwrap().to_string();
    let table = help.lines().skip_while(|line| !line.starts_with("Exit codes"));
    let codes = table.filter_map(|line| line.split_whitespace().next()?.parse::<u8>().ok());
    lines.extend(codes.map(|code| format!("exit {code}")));
    lines
}

/// Each key with its types, and each word that it may hold.
pub(super) fn keys(label: &str, schema: &Value) -> BTreeSet<String> {
    let mut walk = Walk { root: schema, lines: BTreeSet::new() };
    walk.visit(&format!("{label} "), &[schema], false);
    walk.lines
}

struct Walk<'a> {
    root: &'a Value,
    lines: BTreeSet<String>,
}

impl<'a> Walk<'a> {
    /// `schemas` are all that describe one place, since several variants may have the same key.
    fn visit(&mut self, path: &str, schemas: &[&'a Value], is_required: bool) {
        let parts: Vec<_> = schemas.iter().flat_map(|schema| self.parts(schema)).collect();
        let texts = |keys: &'static [&str]| -> BTreeSet<&str> {
            let values = parts.iter().flat_map(|part| keys.iter().flat_map(|key| list(&part[key])));
            values.filter_map(Value::as_str).collect()
        };
        if !path.ends_with(' ') {
            let types = Vec::from_iter(texts(&["type"])).join("|");
            let types = if types.is_empty() { "any" } else { &types };
            self.lines
                .insert(format!("{path} {types}{}", if is_required { " always" } else { "" }));
        }
        self.lines.extend(texts(&["const", "enum"]).iter().map(|word| format!("{path} = {word}")));

        let mut inner = BTreeMap::<_, Vec<_>>::new();
        for part in &parts {
            for (key, schema) in part["properties"].as_object().into_iter().flatten() {
                let is_required = schemas.iter().all(|schema| self.requires(schema, key));
                inner.entry((format!(".{key}"), is_required)).or_default().push(schema);
            }
            for (step, schema) in [("[]", &part["items"]), (".*", &part["additionalProperties"])] {
                if schema.is_object() {
                    inner.entry((step.to_owned(), false)).or_default().push(schema);
                }
            }
        }
        for ((step, is_required), schemas) in inner {
            self.visit(&format!("{path}{step}"), &schemas, is_required);
        }
    }

    /// Whether every object that fits the schema has the key.
    fn requires(&self, schema: &'a Value, key: &str) -> bool {
        let in_each = |choices: &'a [Value]| {
            let mut objects = choices.iter().filter(|choice| choice["type"] != "null");
            !choices.is_empty() && objects.all(|choice| self.requires(choice, key))
        };
        let mut bases = list(&schema["allOf"]).iter().chain(self.target(schema));
        list(&schema["required"]).iter().any(|name| name == key)
            || bases.any(|base| self.requires(base, key))
            || ["anyOf", "oneOf"].iter().any(|kind| in_each(list(&schema[kind])))
    }

    fn target(&self, schema: &Value) -> Option<&'a Value> {
        schema["$ref"].as_str().map(|pointer| self.root.pointer(&pointer[1..]).unwrap())
    }

    /// A schema, what it refers to, and its alternatives.
    fn parts(&self, schema: &'a Value) -> Vec<&'a Value> {
        let choices = ["allOf", "anyOf", "oneOf"].iter().flat_map(|key| list(&schema[key]));
        let others = choices.chain(self.target(schema)).flat_map(|other| self.parts(other));
        others.chain([schema]).collect()
    }
}

fn list(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(values) => values,
        value => std::slice::from_ref(value),
    }
}
