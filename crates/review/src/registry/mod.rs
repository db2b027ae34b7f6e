//! The review agents that Drover knows, and the ways to name or describe one.

mod definition;
mod pattern;

use std::fmt;
use std::sync::{Arc, LazyLock};

use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

pub use definition::Definition;
pub(crate) use definition::{Listing, Meaning, Place, Trigger};
pub(crate) use pattern::{Pattern, any_in_prose};

/// Shared by every policy, so that a process compiles each pattern at most once.
pub(crate) static BUILT_IN: LazyLock<Arc<[Arc<Definition>]>> = LazyLock::new(|| {
    // A test below proves that the file loads.
    let definitions: Vec<Definition> =
        serde_json::from_str(include_str!("built_in.json")).unwrap_or_default();
    definitions.into_iter().map(Arc::new).collect()
});

/// The rules that hold for every bot, after its own.
pub(crate) static COMMON: LazyLock<Definition> =
    LazyLock::new(|| serde_json::from_str(include_str!("common.json")).unwrap_or_default());

/// One element of `drover.reviewers`.
#[derive(Debug, Clone, PartialEq, Eq, JsonSchema)]
#[schemars(untagged)]
pub enum ReviewerEntry {
    /// A name from the registry, or `human:<login>`.
    Name(String),
    /// A reviewer of the user's own, which replaces a built-in one of the same name.
    Definition(Arc<Definition>),
}

impl From<&str> for ReviewerEntry {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

impl<'de> Deserialize<'de> for ReviewerEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntryVisitor)
    }
}

/// An `untagged` enum would lose the line and the key of a mistake inside a definition.
struct EntryVisitor;

impl<'de> Visitor<'de> for EntryVisitor {
    type Value = ReviewerEntry;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a reviewer's name, `human:<login>` or a definition")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Self::Value, E> {
        Ok(name.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        let definition = Definition::deserialize(MapAccessDeserializer::new(map))?;
        Ok(ReviewerEntry::Definition(Arc::new(definition.checked().map_err(A::Error::custom)?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_definition_would_pass_as_a_users_own() {
        let loaded: Vec<Definition> = serde_json::from_str(include_str!("built_in.json")).unwrap();
        assert_eq!(loaded.len(), 9);
        for definition in loaded {
            assert_eq!(definition.clone().checked().unwrap(), definition);
        }
    }
}
