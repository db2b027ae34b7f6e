//! Fingerprints of JSON values, and the differences between two.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// A push can change a thousand checks at once, and nobody reads that.
const MAX_CHANGES: usize = 30;

/// What differs between two states.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Delta {
    /// The differences, broadest first.
    pub changes: Vec<Change>,
    /// How many more there are.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub omitted: usize,
}

/// One difference. What is absent is null.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    /// Where, as a JSON pointer.
    pub path: String,
    /// What was there.
    pub previous: Value,
    /// What is there now.
    pub current: Value,
}

impl Delta {
    /// Compares objects key by key, and arrays whole, as sets.
    pub fn between(previous: &Value, current: &Value) -> Self {
        let mut changes = Vec::new();
        compare("", &canonical(previous), &canonical(current), &mut changes);
        changes.sort_by_key(|change| change.path.matches('/').count());
        let omitted = changes.len().saturating_sub(MAX_CHANGES);
        changes.truncate(MAX_CHANGES);
        Self { changes, omitted }
    }

    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// Whether a listed change lies at or under this top-level key.
    pub fn touches(&self, key: &str) -> bool {
        let key = escaped(key);
        self.changes.iter().any(|change| change.path.split('/').nth(1) == Some(&key))
    }
}

/// The SHA-256, in hex, of a value whose keys are sorted and whose arrays are taken as sets.
pub fn fingerprint(value: &Value) -> String {
    format!("{:x}", Sha256::digest(canonical(value).to_string()))
}

fn canonical(value: &Value) -> Value {
    match value {
        Value::Array(items) => {
            let items = items.iter().map(canonical).map(|item| (item.to_string(), item));
            items.collect::<BTreeMap<_, _>>().into_values().collect()
        }
        // An embedder may have told serde_json to keep the order of insertion.
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| (key.clone(), canonical(value)));
            fields.collect::<BTreeMap<_, _>>().into_iter().collect()
        }
        plain => plain.clone(),
    }
}

fn compare(path: &str, previous: &Value, current: &Value, changes: &mut Vec<Change>) {
    match (previous, current) {
        _ if previous == current => {}
        (Value::Object(left), Value::Object(right)) => {
            for key in left.keys().chain(right.keys()).collect::<BTreeSet<_>>() {
                let path = format!("{path}/{}", escaped(key));
                compare(&path, &previous[key], &current[key], changes);
            }
        }
        _ => changes.push(Change {
            path: path.to_owned(),
            previous: previous.clone(),
            current: current.clone(),
        }),
    }
}

fn escaped(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
