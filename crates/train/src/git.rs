//! What a train asks of git.

use std::time::Duration;

use drover_facts::Sha;

use crate::error::TrainError;
use crate::search::Member;

/// A commit and its tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    /// Its id.
    pub id: Sha,
    /// The id of its tree.
    pub tree: Sha,
}

/// A branch on the forge.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Branch {
    /// Its name.
    pub name: String,
    /// Its tip.
    pub tip: Commit,
    /// The tip's message.
    pub message: String,
}

/// What merging one head comes to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Merged {
    /// This merge commit.
    Clean(Commit),
    /// Conflicts in these paths.
    Conflict(Vec<String>),
}

/// Members merged into a base's tip, in order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Built {
    /// That tip.
    pub base: Commit,
    /// Each member that merged cleanly, and the commit that merged it.
    pub merges: Vec<(Member, Commit)>,
}

/// The repository's git remote. Nothing here touches a working tree.
pub trait BatchGit {
    /// Takes or renews the base's lease, for `term`.
    fn hold(&self, base: &str, term: Duration) -> Result<(), TrainError>;

    /// Gives that lease up, if it is ours. One that cannot be given up expires.
    fn release(&self, base: &str);

    /// The present tip of a branch.
    fn tip(&self, branch: &str) -> Result<Commit, TrainError>;

    /// The branches whose names start with `folder`, which ends in a slash.
    fn branches(&self, folder: &str) -> Result<Vec<Branch>, TrainError>;

    /// The paths that each member changes, against `base`.
    fn changed_paths(
        &self,
        base: &Commit,
        members: &[Member],
    ) -> Result<Vec<Vec<String>>, TrainError>;

    /// Merges a member into `onto`, and pushes nothing.
    fn merge(&self, onto: &Commit, member: &Member) -> Result<Merged, TrainError>;

    /// Puts an empty commit with `message` on `top`, and moves the branch to it from `old`, where
    /// `None` is no branch. It gives the commit once the remote shows it.
    fn push(
        &self,
        name: &str,
        old: Option<&Sha>,
        top: &Commit,
        message: &str,
    ) -> Result<Commit, TrainError>;

    /// Deletes a branch, if it is still where it was seen.
    fn delete(&self, branch: &Branch) -> Result<(), TrainError>;
}

impl Built {
    /// Merges each of `members` that conflicts with nothing before it.
    pub fn of(git: &dyn BatchGit, base: &Commit, members: &[Member]) -> Result<Self, TrainError> {
        let mut built = Self { base: base.clone(), merges: Vec::new() };
        for member in members {
            if let Merged::Clean(commit) = git.merge(built.top(), member)? {
                built.merges.push((member.clone(), commit));
            }
        }
        Ok(built)
    }

    /// The last commit.
    pub fn top(&self) -> &Commit {
        self.merges.last().map_or(&self.base, |(_, commit)| commit)
    }

    /// The members that it holds.
    pub fn members(&self) -> Vec<Member> {
        self.merges.iter().map(|(member, _)| member.clone()).collect()
    }
}
