//! The questions that libgit2 and the `git` program can both answer.

use std::path::PathBuf;

use crate::config::Config;
use crate::error::Error;
use crate::name::Name;

/// How far a head and its base have moved apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Drift {
    /// Commits that only the head has.
    pub ahead: u32,
    /// Commits that only the base has.
    pub behind: u32,
}

pub(crate) trait Reader {
    /// `None` where there is no working tree.
    fn layout(&self) -> Result<Option<Layout>, Error>;

    /// The full name of the ref that `HEAD` points at, unless it is detached.
    fn head_ref(&self) -> Result<Option<String>, Error>;

    fn config(&self) -> Result<Config, Error>;

    fn is_shallow(&self) -> Option<bool>;

    /// Counts over the history that is present.
    fn count(&self, base: Name<'_>, head: Name<'_>) -> Option<Drift>;
}

pub(crate) struct Layout {
    pub(crate) root: PathBuf,
    pub(crate) git_dir: PathBuf,
    /// The git directory that all worktrees share.
    pub(crate) common_dir: PathBuf,
}
