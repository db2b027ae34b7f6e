//! What a review is about.

use drover_facts::{Association, PrFacts, Reaction, Sha, Time};

/// What [`review_extras`](crate::ReadForge::review_extras) finds.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReviewExtras {
    /// The latest reactions to the pull request.
    pub reactions: Vec<Reaction>,
    /// When its head was committed.
    pub head_committed_at: Option<Time>,
    /// Its author's tie to the repository.
    pub author_association: Option<Association>,
}

impl ReviewExtras {
    /// Puts them among the facts that they were read for.
    pub fn add_to(self, facts: &mut PrFacts) {
        facts.reactions = self.reactions;
        facts.has_read_reactions = true;
        facts.head_committed_at = self.head_committed_at;
        facts.author_association = self.author_association;
    }
}

/// One commit of a pull request.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PullCommit {
    /// Its id.
    pub sha: Sha,
    /// When it was committed.
    pub committed_at: Option<Time>,
    /// Its message, which is untrusted.
    pub message: String,
    /// Its first two parents.
    pub parents: Vec<Sha>,
    /// Who it says wrote it.
    pub author: CommitAuthor,
}

/// The author that a commit names, which proves nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CommitAuthor {
    /// Their name.
    pub name: String,
    /// Their address.
    pub email: String,
    /// The login of the account that has that address.
    pub login: Option<String>,
}
