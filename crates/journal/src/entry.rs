//! One thing that happened.

use drover_classify::StateGroup;
use drover_facts::{PrNumber, Sha, Time};
use drover_store::Versioned;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One thing that happened.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    /// When.
    pub at: Time,
    /// The command that was running.
    pub command: String,
    /// The repository, as `host/owner/name`; empty if none was known.
    pub repository: String,
    /// The pull request, if it was about one.
    pub number: Option<PrNumber>,
    /// That pull request's head.
    pub head_sha: Option<Sha>,
    /// What sort of thing it was.
    pub kind: EntryKind,
    /// What and why, which may quote untrusted text.
    pub detail: String,
    /// Who then had to act, if it says where the pull request stood.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<StateGroup>,
    /// The pull request's title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// What a round cost, if its fixer said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
    /// The end of what a round's fixer printed, for as long as that is kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<String>,
}

/// The sorts of entry.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum EntryKind {
    /// A change that was asked of the forge or of git. A refusal follows if it failed.
    Write,
    /// Something that Drover or the forge would not do.
    Refusal,
    /// One call of the fixer.
    Round,
    /// Any other step.
    #[default]
    Step,
}

impl Versioned for Entry {
    const VERSION: u64 = 1;
}
