//! Who may merge a pull request that is ready.
//!
//! [`authorise`] is the decision, and is pure. Under [`Authority::Auto`] it needs [`Evidence`],
//! which is gathered again just before each merge. Under [`Authority::Ask`] the caller publishes a
//! [`walkthrough`] once for each [`DiffIdentity`].

mod assessment;
mod comment;
mod decide;
mod eligibility;
mod evidence;
mod gates;
mod pattern;
mod qa;
mod report;
mod walkthrough;

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::assessment::{Assessment, InvalidAssessment, Rollback, SafeClass};
pub(crate) use self::comment::is_decision;
pub use self::comment::{HumanDecision, Refusal};
pub use self::decide::{Decision, Grants, Hold, authorise};
pub use self::eligibility::Eligibility;
pub use self::evidence::Evidence;
pub use self::report::{Metrics, PathMatch, Report, Verdict};
pub use self::walkthrough::{DiffIdentity, walkthrough};

/// How far the loop may go with a pull request that is ready.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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

impl fmt::Display for Authority {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
