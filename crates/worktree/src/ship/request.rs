//! What to ship.

use std::path::PathBuf;

/// What to ship, and where.
#[derive(Debug, Clone, Default)]
pub struct ShipRequest {
    /// Files and folders to commit, besides what is staged.
    pub paths: Vec<PathBuf>,
    /// Whether to commit every change.
    pub all: bool,
    /// The commit's message.
    pub message: Option<String>,
    /// The branch to ship on; by default the current one, or one named after the work.
    pub branch: Option<String>,
    /// The repository's default branch, which is never shipped on.
    pub default_branch: String,
    /// The branch to merge into; by default the current one if that lasts, else the default branch.
    pub base: Option<String>,
    /// The remote that holds the base.
    pub base_remote: String,
    /// The remote to push to.
    pub push_remote: String,
}
