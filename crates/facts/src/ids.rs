//! Identifiers, and the state that goes with a number.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A pull request's number within its repository.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(transparent)]
pub struct PrNumber(pub u32);

/// The text is not a bare, positive whole number.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a pull request number")]
pub struct InvalidPrNumber(String);

impl FromStr for PrNumber {
    type Err = InvalidPrNumber;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // GraphQL's `Int` is signed and 32 bits wide.
        match text.parse::<i32>() {
            Ok(number) if number > 0 && !text.starts_with('+') => Ok(Self(number.unsigned_abs())),
            _ => Err(InvalidPrNumber(text.to_owned())),
        }
    }
}

impl fmt::Display for PrNumber {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A commit id, in lower case.
#[derive(
    Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(from = "String")]
pub struct Sha(String);

impl Sha {
    /// The whole id.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether `prefix` is this id or its start, in any case. An empty one names no commit.
    pub fn starts_with(&self, prefix: impl AsRef<str>) -> bool {
        let prefix = prefix.as_ref();
        !prefix.is_empty()
            && self.0.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    }

    /// The first eight characters, for people to read.
    pub fn short(&self) -> &str {
        self.0.get(..8).unwrap_or(&self.0)
    }
}

impl AsRef<str> for Sha {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl From<String> for Sha {
    fn from(mut id: String) -> Self {
        id.make_ascii_lowercase();
        Self(id)
    }
}

impl From<&str> for Sha {
    fn from(id: &str) -> Self {
        id.to_owned().into()
    }
}

impl fmt::Display for Sha {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Where a pull request is in its life.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PrState {
    /// Neither merged nor closed.
    #[default]
    Open,
    /// Closed without a merge.
    Closed,
    /// Merged.
    Merged,
}
