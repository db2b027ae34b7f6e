//! Why work was not shipped.

use drover_exec::GitError;
use drover_facts::listed;

const MOST_LISTED: usize = 10;

/// Why the work was not shipped. Nothing was changed, unless a step failed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum ShipError {
    #[error("a {0} is under way; finish it, or run git {0} --abort")]
    MidOperation(&'static str),
    #[error("some files have conflicts; resolve and stage them first")]
    Conflicts,
    #[error("git does not know who you are; set user.email and user.name with git config")]
    NoIdentity,
    #[error("this branch has no commit yet; make and push the first one with git")]
    NoCommit,
    #[error("{0} matches no file; check its spelling, and that git does not ignore it")]
    NoSuchPath(std::path::PathBuf),
    #[error("some changes are neither staged nor named: {}; name them, pass --all, or put them aside", listed(.0, MOST_LISTED))]
    UnnamedChanges(Vec<String>),
    #[error("there are changes to commit; say what they are with --message")]
    NoMessage,
    #[error("there is nothing to ship: {0} has all of this")]
    NothingNew(String),
    #[error("{remote} has no branch {base}; push it, or pass --base")]
    NoBase { remote: String, base: String },
    #[error(
        "this branch shares no history with {0}; if the clone is shallow, run git fetch --unshallow"
    )]
    Unrelated(String),
    #[error(
        "{remote} has commits on {branch} that you lack; run git pull --no-rebase {remote} {branch} first"
    )]
    Behind { remote: String, branch: String },
    #[error("`{0}` cannot name a branch")]
    BadName(String),
    #[error("work is never pushed to {0}; name another")]
    Lasting(String),
    #[error("{0} exists; switch to it, or name another")]
    NameTaken(String),
    #[error(
        "cannot push: {remote} does not show {head} afterwards; put that right and run this again"
    )]
    PushLost { remote: String, head: String },
    #[error("cannot {0}: {1}; put that right and run this again")]
    Failed(&'static str, GitError),
}

impl From<GitError> for ShipError {
    fn from(error: GitError) -> Self {
        Self::Failed("read the checkout", error)
    }
}
