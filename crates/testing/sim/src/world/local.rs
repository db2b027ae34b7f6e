//! What the first machine's clone holds of one pull request.

use super::pull::Id;
use crate::event::LocalWork;

#[derive(Clone)]
pub(crate) struct Worktree {
    /// The last commit that its author pushed from it.
    pub(crate) pushed: Id,
    /// What has been done in it since.
    pub(crate) work: Vec<LocalWork>,
    pub(crate) has_folder: bool,
    pub(crate) has_branch: bool,
}

impl Worktree {
    pub(super) fn at(pushed: Id) -> Self {
        Self { pushed, work: Vec::new(), has_folder: true, has_branch: true }
    }
}
