//! A part of the facts that may not have been read.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Error as _};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

/// A value that was either read whole, or has a gap with a reason.
///
/// What was seen before a gap is kept, because a failure in it is still a failure. Only
/// [`known`](Self::known) may be used to conclude that nothing is wrong.
///
/// In JSON a known section is its bare value, and any other is `{"unknown": reason, "seen": value}`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Section<T> {
    seen: T,
    gap: Option<Gap>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Gap {
    reason: String,
    refused: bool,
}

impl<T> Section<T> {
    /// A section of which nothing could be read this time.
    pub fn unknown(reason: impl Into<String>) -> Self
    where
        T: Default,
    {
        let mut section = Self::default();
        section.mark_unknown(reason);
        section
    }

    /// Records a gap that a later read may close.
    pub fn mark_unknown(&mut self, reason: impl Into<String>) {
        self.gap.get_or_insert_with(|| Gap { reason: reason.into(), refused: false });
    }

    /// Records a gap that only a person can close, as by granting a permission.
    pub fn mark_refused(&mut self, reason: impl Into<String>) {
        if !self.is_refused() {
            self.gap = Some(Gap { reason: reason.into(), refused: true });
        }
    }

    /// The value, if it was read whole.
    pub fn known(&self) -> Option<&T> {
        self.gap.is_none().then_some(&self.seen)
    }

    /// As much of the value as was read.
    pub fn seen(&self) -> &T {
        &self.seen
    }

    /// As much of the value as was read, for adding to.
    pub fn seen_mut(&mut self) -> &mut T {
        &mut self.seen
    }

    /// Why the value is not whole, if it is not.
    pub fn gap(&self) -> Option<&str> {
        self.gap.as_ref().map(|gap| gap.reason.as_str())
    }

    /// Whether the gap is one that waiting does not cure, such as a refused permission.
    pub fn is_refused(&self) -> bool {
        self.gap.as_ref().is_some_and(|gap| gap.refused)
    }
}

impl<T> From<T> for Section<T> {
    fn from(seen: T) -> Self {
        Self { seen, gap: None }
    }
}

impl<T: Serialize> Serialize for Section<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(gap) = &self.gap else {
            return self.seen.serialize(serializer);
        };
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("unknown", &gap.reason)?;
        map.serialize_entry("refused", &gap.refused)?;
        map.serialize_entry("seen", &self.seen)?;
        map.end()
    }
}

impl<T: JsonSchema> JsonSchema for Section<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Section_of_{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let seen = generator.subschema_for::<T>();
        let with_gap = json_schema!({
            "description": "It was not read whole, for the reason in `unknown`.",
            "type": "object",
            "properties": {
                "unknown": { "type": "string" },
                "refused": { "type": "boolean" },
                "seen": seen,
            },
            "required": ["unknown"],
        });
        json_schema!({ "anyOf": [seen, with_gap] })
    }
}

impl<'de, T: DeserializeOwned + Default> Deserialize<'de> for Section<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut value = Value::deserialize(deserializer)?;
        let gap = value.get("unknown").map(|reason| Gap {
            reason: reason.as_str().unwrap_or("not read").to_owned(),
            refused: value.get("refused") == Some(&Value::Bool(true)),
        });
        if gap.is_some() {
            value = value.get_mut("seen").map(Value::take).unwrap_or_default();
        }
        let seen = match value {
            Value::Null => T::default(),
            value => serde_path_to_error::deserialize(value).map_err(D::Error::custom)?,
        };
        Ok(Self { seen, gap })
    }
}
