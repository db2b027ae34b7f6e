//! Global node ids. Clients must treat them as opaque; here they spell out where an object is.

use crate::model::{PullRequest, Repo};

/// The id of something in a repository, from its kind and its key there.
pub(crate) fn of(kind: &str, repo: &Repo, key: impl std::fmt::Display) -> String {
    format!("{kind}_{}_{key}", repo.id)
}

/// The id of something that belongs to a pull request.
pub(crate) fn in_pull(kind: &str, repo: &Repo, pull: &PullRequest, id: u64) -> String {
    format!("{kind}_{}_{}_{id}", repo.id, pull.number)
}

/// An id taken apart.
pub(crate) struct NodeId<'a> {
    pub(crate) kind: &'a str,
    pub(crate) repo: u64,
    pub(crate) key: &'a str,
}

impl<'a> NodeId<'a> {
    pub(crate) fn parse(id: &'a str) -> Option<Self> {
        let (kind, rest) = id.split_once('_')?;
        let (repo, key) = rest.split_once('_')?;
        Some(Self { kind, repo: repo.parse().ok()?, key })
    }

    /// The first part of the key: a pull request's number or a commit's id.
    pub(crate) fn parent(&self) -> &'a str {
        self.key.split_once('_').map_or(self.key, |(parent, _)| parent)
    }

    /// The database id that follows the parent.
    pub(crate) fn child(&self) -> Option<u64> {
        self.key.split_once('_')?.1.parse().ok()
    }
}
