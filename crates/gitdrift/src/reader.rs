//! The questions that libgit2 and the `git` program can both answer.

use std::path::PathBuf;

use crate::config::Config;
use crate::name::Name;
use crate::{Drift, Error};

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
