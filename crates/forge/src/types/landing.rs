//! Merging, and the branches around it.

use drover_facts::{Checks, PrNumber, RemovalReason, Sha, Time};

use crate::ForgeError;

/// Why a write was not accepted.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum WriteError {
    /// The branch is no longer at the commit that the write was pinned to.
    #[error("the head has moved")]
    HeadMoved,
    /// The head and the base conflict.
    #[error("the branch conflicts with its base")]
    Conflict,
    /// The base merges only a head that holds its tip.
    #[error("the head branch is behind the base branch")]
    OutOfDate,
    /// A refusal that goes away, such as the base having just moved. Read again, then retry.
    #[error("{0}")]
    NotNow(String),
    /// A refusal that stays until somebody changes something.
    #[error("{0}")]
    Refused(String),
    /// The request itself failed.
    #[error(transparent)]
    Forge(#[from] ForgeError),
}

/// A branch on the forge.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Branch {
    /// Its latest commit.
    pub tip: Sha,
    /// Whether it is the default branch.
    pub is_default: bool,
    /// Whether a rule guards it, or may: unread is not unprotected.
    pub protected: bool,
    /// Why its protection could not be read, if it could not.
    pub protection_gap: Option<String>,
    /// Whether a rule is known to stop the forge deleting it when this token merges from it.
    pub resists_deletion: bool,
    /// How many of the latest pull requests came from it and have merged. They need not be counted
    /// for a default or protected branch.
    pub merged_pulls: u32,
}

/// A pull request that has been merged.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct MergedPull {
    /// Its number.
    pub number: PrNumber,
    /// The head that was merged.
    pub head: Sha,
    /// The branch that it was merged into.
    pub base_ref: String,
}

/// One departure from the merge queue.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct QueueRemoval {
    /// Why, if the forge says.
    pub reason: Option<RemovalReason>,
    /// Who removed it.
    pub actor: Option<drover_facts::Actor>,
    /// When.
    pub at: Option<Time>,
    /// When it had entered.
    pub enqueued_at: Option<Time>,
    /// The checks of the group that it was tested in.
    pub group_checks: Checks,
}
