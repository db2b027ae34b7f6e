//! What has been done to a pull request, beside pushing and talking.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Actor, Sha, Time};

/// One entry of the timeline.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Event {
    /// What was done.
    pub change: Change,
    /// Who did it, if the forge says.
    #[serde(default)]
    pub by: Option<Actor>,
    /// When.
    pub at: Time,
}

impl Event {
    /// The event of that change.
    pub fn new(change: Change, by: Option<Actor>, at: Time) -> Self {
        Self { change, by, at }
    }
}

/// What an [`Event`] did.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Change {
    /// A person or the forge moved its base away from this branch.
    RetargetedFrom(String),
    /// It stopped being a draft.
    ReadyForReview,
    /// It was given this label.
    Labeled(String),
    /// This account was asked for a review.
    ReviewRequested(Actor),
}

/// A standing order to the forge to merge once its own rules are met.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct AutoMerge {
    /// Who gave it.
    pub by: Option<Actor>,
}

/// One push to a pull request's branch, as the forge recorded it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Push {
    /// Who pushed.
    pub by: Option<Actor>,
    /// When.
    pub at: Time,
    /// The branch's tip afterwards.
    pub head: Sha,
    /// Whether our own account did nothing but merge the base in. Adapters leave this false.
    pub is_our_update: bool,
}
