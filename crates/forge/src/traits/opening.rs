//! Opening pull requests.

use drover_facts::PrNumber;

use crate::{ForgeError, RepoName};

/// Opens pull requests, and says where their commits are pushed.
pub trait OpenPulls {
    /// Opens one. A forge rejects a second from the same branch into the same base.
    fn open_pull(&self, pull: &NewPull) -> Result<PrNumber, ForgeError>;

    /// The repository that holds a pull request's branch; `None` once a fork is deleted.
    fn head_repository(&self, number: PrNumber) -> Result<Option<RepoName>, ForgeError>;
}

/// A pull request to open.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct NewPull {
    /// The owner of the fork that holds the branch, if one does.
    pub fork_owner: Option<String>,
    /// The branch, already pushed.
    pub branch: String,
    /// The branch to merge into.
    pub base: String,
    /// Its title.
    pub title: String,
    /// Its description.
    pub body: String,
    /// Whether it is a draft.
    pub draft: bool,
}

impl NewPull {
    /// The branch as both forges name it: `branch`, or `owner:branch`.
    pub fn head(&self) -> String {
        match &self.fork_owner {
            Some(owner) => format!("{owner}:{}", self.branch),
            None => self.branch.clone(),
        }
    }
}
