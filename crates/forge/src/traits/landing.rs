//! Merging, and the branches around it.

use drover_facts::{Checks, MergeMethod, PrFacts, PrNumber, Sha, Time};

use crate::ForgeError;

/// Reads what merging and cleaning up depend on.
pub trait ReadLanding {
    /// The repository's default branch.
    fn default_branch(&self) -> Result<String, ForgeError>;

    /// A branch of this repository, or `None` if there is none of that name.
    fn branch(&self, name: &str) -> Result<Option<Branch>, ForgeError>;

    /// Whether the repository has the forge's own stacks.
    fn has_native_stacks(&self) -> Result<bool, ForgeError>;

    /// Every path that a pull request touches. A list that the forge cuts short is an error.
    fn changed_paths(&self, number: PrNumber) -> Result<Vec<String>, ForgeError>;

    /// The merged pull requests that came from a branch called `branch`, or that hold `commit`.
    /// It is a search for candidates: only a candidate's head proves what has landed.
    fn merged_pulls(
        &self,
        branch: Option<&str>,
        commit: &Sha,
    ) -> Result<Vec<MergedPull>, ForgeError>;

    /// The times that a pull request left the merge queue since its head last changed, oldest
    /// first. A forge with no queue gives none.
    fn queue_removals(&self, pr: &PrFacts) -> Result<Vec<QueueRemoval>, ForgeError>;
}

/// Merges and tidies up. Success means accepted: read the pull request back to see it done.
pub trait WriteLanding {
    /// Merges, if the head is still `head`. It never deletes the branch.
    fn merge(&self, pr: &PrFacts, head: &Sha, method: MergeMethod) -> Result<(), WriteError>;

    /// Adds to the merge queue, if the head is still `head`.
    fn enqueue(&self, pr: &PrFacts, head: &Sha) -> Result<(), WriteError>;

    /// Merges the base into the branch, if the head is still `head`.
    fn update_branch(&self, pr: &PrFacts, head: &Sha) -> Result<(), WriteError>;

    /// Changes the branch that a pull request merges into.
    fn retarget(&self, number: PrNumber, base: &str) -> Result<(), WriteError>;

    /// Deletes a branch, if it is still at `tip`. One that is already gone is a success.
    fn delete_branch(&self, name: &str, tip: &Sha) -> Result<(), WriteError>;
}

/// Why a write was not accepted.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum WriteError {
    /// The branch is no longer at the commit that the write was pinned to.
    #[error("the head has moved")]
    HeadMoved,
    /// The head and the base conflict.
    #[error("the branch conflicts with its base")]
    Conflict,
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
    /// Whether a rule guards it as a lasting branch.
    pub protected: bool,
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
    /// The forge's word for why, such as `failed_checks`, `manual` or `merged`.
    pub reason: Option<String>,
    /// Who removed it.
    pub actor: Option<drover_facts::Actor>,
    /// When.
    pub at: Option<Time>,
    /// The checks of the group that it was tested in.
    pub group_checks: Checks,
}
