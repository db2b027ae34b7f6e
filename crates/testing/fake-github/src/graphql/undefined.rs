//! GitHub's wording for names that the schema lacks.

use apollo_compiler::Schema;
use apollo_compiler::ast::{Definition, Document, Selection};
use serde_json::{Value, json};

/// An error for each unknown field, argument and fragment type, skipped or not.
pub(super) fn undefined_names(schema: &Schema, document: &Document) -> Vec<Value> {
    let mut walk = Walk { schema, path: Vec::new(), errors: Vec::new() };
    for definition in &document.definitions {
        match definition {
            Definition::OperationDefinition(operation) => {
                let kind = operation.operation_type;
                let name = operation.name.as_ref().map_or(String::new(), |name| format!(" {name}"));
                if let Some(root) = schema.root_operation(kind) {
                    walk.enter(format!("{}{name}", kind.name()), root, &operation.selection_set);
                }
            }
            Definition::FragmentDefinition(fragment) => {
                let step = format!("fragment {}", fragment.name);
                walk.enter(step, &fragment.type_condition, &fragment.selection_set);
            }
            _ => {}
        }
    }
    walk.errors
}

struct Walk<'a> {
    schema: &'a Schema,
    path: Vec<String>,
    errors: Vec<Value>,
}

impl Walk<'_> {
    fn enter(&mut self, step: String, owner: &str, selections: &[Selection]) {
        if self.schema.types.contains_key(owner) {
            self.path.push(step);
            selections.iter().for_each(|selection| self.visit(owner, selection));
            self.path.pop();
        } else {
            let message = format!("No such type {owner}, so it can't be a fragment condition");
            self.report(&[&step], json!({ "code": "undefinedType", "typeName": owner }), message);
        }
    }

    fn visit(&mut self, owner: &str, selection: &Selection) {
        let field = match selection {
            Selection::Field(field) => field,
            Selection::FragmentSpread(_) => return,
            Selection::InlineFragment(fragment) => {
                let owner = fragment.type_condition.as_deref().unwrap_or(owner);
                return self.enter(format!("... on {owner}"), owner, &fragment.selection_set);
            }
        };
        let (name, key) = (field.name.as_str(), field.response_name().as_str());
        let Ok(definition) = self.schema.type_field(owner, name) else {
            let details = json!({ "code": "undefinedField", "typeName": owner, "fieldName": name });
            let message = format!("Field '{name}' doesn't exist on type '{owner}'");
            return self.report(&[key], details, message);
        };
        for argument in field.arguments.iter().map(|argument| argument.name.as_str()) {
            if definition.argument_by_name(argument).is_none() {
                let details = json!({
                    "code": "argumentNotAccepted",
                    "name": name,
                    "typeName": "Field",
                    "argumentName": argument,
                });
                let message = format!("Field '{name}' doesn't accept argument '{argument}'");
                self.report(&[key, argument], details, message);
            }
        }
        self.enter(key.into(), definition.ty.inner_named_type(), &field.selection_set);
    }

    fn report(&mut self, last: &[&str], extensions: Value, message: String) {
        let path: Vec<_> =
            self.path.iter().map(String::as_str).chain(last.iter().copied()).collect();
        self.errors.push(json!({ "path": path, "extensions": extensions, "message": message }));
    }
}
