//! `drover.merge.authority`.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How far the loop may go with a pull request that is ready.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase", try_from = "String")]
#[schemars(!try_from)]
pub enum Authority {
    /// It hands off.
    #[default]
    None,
    /// It explains the change, and merges a head that the caller has approved.
    Ask,
    /// It merges what the base's policy allows.
    Auto,
}

/// The text names no [`Authority`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is no merge authority; write none, ask or auto")]
pub struct InvalidAuthority(String);

impl FromStr for Authority {
    type Err = InvalidAuthority;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_lowercase().as_str() {
            "none" => Ok(Self::None),
            "ask" => Ok(Self::Ask),
            "auto" | "auto_merge_when_gates_pass" => Ok(Self::Auto),
            _ => Err(InvalidAuthority(drover_facts::one_line(text))),
        }
    }
}

impl TryFrom<String> for Authority {
    type Error = InvalidAuthority;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
