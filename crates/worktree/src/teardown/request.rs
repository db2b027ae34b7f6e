//! What to tear down.

use std::path::PathBuf;

use super::pulls::Merged;

/// What to tear down.
#[derive(Debug, Clone, Default)]
pub struct TeardownRequest {
    /// Worktrees to remove, relative to the folder that git runs in.
    pub paths: Vec<PathBuf>,
    /// Whether to remove `paths` even if they hold work that has not landed.
    pub force: bool,
    /// Whether to look at every other worktree and branch too.
    pub sweep: bool,
    /// Whether to give the plan and change nothing.
    pub dry_run: bool,
    /// The remote that work lands on; `origin` if none is given.
    pub remote: Option<String>,
}

/// A pull request that has just been read as merged.
#[derive(Debug, Clone, Default)]
pub struct JustMerged {
    /// Where it landed.
    pub pull: Merged,
    /// Its branch, unless that is in a fork, where the same name means another branch.
    pub branch: Option<String>,
    /// Whether to leave its local branches alone.
    pub keep_branch: bool,
}
