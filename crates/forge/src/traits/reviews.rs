//! Reading what a review is about, and answering it.

use drover_facts::{Activity, Association, PrFacts, Reaction, Sha, Thread, Time};

use crate::ForgeError;

/// Reads what only some pull requests need, each for a request or more of its own.
pub trait ReadReviews {
    /// The facts that an ordinary reading leaves out.
    fn review_extras(&self, pr: &PrFacts) -> Result<ReviewExtras, ForgeError>;

    /// An Actions variable of the repository, if it is set.
    fn variable(&self, name: &str) -> Result<Option<String>, ForgeError>;

    /// The logins of the active members of `org/team`, or of a bare `team` of the repository's owner.
    fn team_members(&self, team: &str) -> Result<Vec<String>, ForgeError>;

    /// The pull request's own commits, oldest first.
    fn pull_commits(&self, pr: &PrFacts) -> Result<Vec<PullCommit>, ForgeError>;

    /// A file's bytes at a commit, if it is there.
    fn file_at(&self, commit: &Sha, path: &str) -> Result<Option<Vec<u8>>, ForgeError>;

    /// Every file that the pull request changes.
    fn diff(&self, pr: &PrFacts) -> Result<Vec<FileDiff>, ForgeError>;
}

/// Answers reviews, and asks for them.
pub trait WriteReviews {
    /// Replies on a thread. If the reply [is a draft](Activity::is_draft), it has joined an unsent
    /// review of the caller's, and nobody else can see it.
    fn reply(&self, pr: &PrFacts, thread: &Thread, body: &str) -> Result<Activity, ForgeError>;

    /// Resolves threads in one batch, and says how each went, in order. Repeating it is harmless.
    fn resolve_threads(&self, ids: &[String]) -> Result<Vec<Result<(), ForgeError>>, ForgeError>;

    /// Replaces the description.
    fn set_body(&self, pr: &PrFacts, body: &str) -> Result<(), ForgeError>;

    /// Replaces the text of a conversation comment.
    fn edit_comment(&self, comment: &Activity, body: &str) -> Result<(), ForgeError>;

    /// Asks an account for a review. A forge may accept this and do nothing, so read it back.
    fn request_review(&self, pr: &PrFacts, login: &str) -> Result<(), ForgeError>;
}

/// What [`ReadReviews::review_extras`] finds.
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
}

/// One file of a pull request's diff.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FileDiff {
    /// Its path.
    pub path: String,
    /// Its path before a rename.
    pub previous_path: Option<String>,
    /// The lines that it gains; `None` where the forge withholds them, as for a very large change.
    pub added: Option<String>,
}
