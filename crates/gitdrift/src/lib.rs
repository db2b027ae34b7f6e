//! Read-only questions to a local git checkout.
//!
//! [`Checkout`] answers through libgit2, and through the `git` program where libgit2 cannot open
//! the repository (reftable, SHA-256, some partial clones, another user's). It never writes and
//! never fetches, not even a partial clone's missing objects.
//!
//! A commit is named by `HEAD`, a full ref name or a full object id. Any other text, revision
//! syntax included, names nothing, so names may safely come from a forge.

mod config;
mod error;
mod library;
mod name;
mod program;
mod reader;

use std::path::{Path, PathBuf};

use git2::{ErrorCode, Repository};

pub use config::{Remote, Upstream};
pub use error::Error;
use library::Library;
use name::Name;
use program::Program;
pub use reader::Drift;
use reader::{Layout, Reader};

/// A working tree. Each question is answered from the repository as it is at that moment.
#[derive(Clone, Debug)]
pub struct Checkout {
    root: PathBuf,
    main_root: PathBuf,
}

impl Checkout {
    /// The checkout that contains `path`; `None` outside any, and in a bare repository.
    pub fn discover(path: impl AsRef<Path>) -> Result<Option<Self>, Error> {
        let path = canonical(path.as_ref())?;
        let layout = match Repository::discover(&path) {
            Ok(repository) => Library(repository).layout()?,
            Err(error) if error.code() == ErrorCode::NotFound => None,
            Err(_) => Program::new(&path).layout()?,
        };
        let Some(layout) = layout else {
            return Ok(None);
        };
        Ok(Some(Self { root: canonical(&layout.root)?, main_root: main_root(&layout)? }))
    }

    /// The top folder of this working tree.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The top folder of the main checkout, which is the same from all of its worktrees.
    ///
    /// A submodule is its own main checkout. Where git records none, as for the worktrees of a
    /// bare repository, this is the repository's own folder.
    pub fn main_root(&self) -> &Path {
        &self.main_root
    }

    /// The short name of the branch that is checked out; `None` when `HEAD` is detached.
    pub fn current_branch(&self) -> Result<Option<String>, Error> {
        let head = self.reader().head_ref()?;
        Ok(head.and_then(|head| Some(head.strip_prefix("refs/heads/")?.to_owned())))
    }

    /// The remotes, in the order in which they were configured.
    pub fn remotes(&self) -> Result<Vec<Remote>, Error> {
        Ok(self.reader().config()?.remotes())
    }

    /// What the local branch with this short name tracks.
    pub fn upstream_of(&self, branch: &str) -> Result<Option<Upstream>, Error> {
        Ok(self.reader().config()?.upstream_of(branch))
    }

    /// How far `head` is ahead of and behind `base`.
    ///
    /// `None` means unknown: a commit is missing or unreadable, or the clone is shallow, which
    /// would give wrong counts.
    pub fn drift(&self, base: &str, head: &str) -> Option<Drift> {
        let reader = self.reader();
        if reader.is_shallow()? {
            return None;
        }
        reader.count(Name::parse(base)?, Name::parse(head)?)
    }

    /// Whether `ancestor` is `descendant` or in its history.
    ///
    /// `None` means unknown: a commit is missing or unreadable, or a shallow clone may have cut
    /// the link.
    pub fn is_ancestor(&self, ancestor: &str, descendant: &str) -> Option<bool> {
        let reader = self.reader();
        let drift = reader.count(Name::parse(ancestor)?, Name::parse(descendant)?)?;
        let contained = drift.behind == 0;
        (contained || !reader.is_shallow()?).then_some(contained)
    }

    fn reader(&self) -> Box<dyn Reader> {
        match Repository::open(&self.root) {
            Ok(repository) => Box::new(Library(repository)),
            Err(_) => Box::new(Program::new(&self.root)),
        }
    }
}

fn main_root(layout: &Layout) -> Result<PathBuf, Error> {
    let common = canonical(&layout.common_dir)?;
    if canonical(&layout.git_dir)? == common {
        return canonical(&layout.root);
    }
    // These are the main checkout's own settings, which a linked worktree does not inherit.
    let files = ["config.worktree", "config"].map(|file| git2::Config::open(&common.join(file)));
    let files = || files.iter().flatten();
    if let Some(elsewhere) = files().find_map(|file| file.get_path("core.worktree").ok()) {
        return Ok(canonical(&common.join(elsewhere)).unwrap_or(common));
    }
    let is_bare = files().find_map(|file| file.get_bool("core.bare").ok()) == Some(true);
    Ok(match common.parent() {
        Some(parent) if !is_bare && common.ends_with(".git") => parent.to_owned(),
        _ => common,
    })
}

fn canonical(path: &Path) -> Result<PathBuf, Error> {
    path.canonicalize().map_err(|source| Error::Folder { path: path.to_owned(), source })
}
