//! Why a job could not be done.

use std::io;

use drover_facts::{PrNumber, Sha};
use drover_forge::{ForgeError, RepoName};
use drover_gate::GateError;
use drover_locate::{LocateError, Repo};
use drover_watch::WatchError;
use drover_worktree::GitError;

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// A failure, in words that name the cause and the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says it")]
pub enum Error {
    /// The caller's arguments make no sense.
    #[error("{0}")]
    Usage(String),
    /// Something that the caller supplied, by its name, cannot be used.
    #[error("{0}: {1}")]
    Input(String, Cause),
    #[error("the head is {}, not {}; push your commit, or read the findings again", .live.as_ref().map_or("unknown", Sha::short), .expected.short())]
    UnexpectedHead { live: Option<Sha>, expected: Sha },
    #[error("the configuration was not read ({0}); try again")]
    PolicyUnread(String),
    #[error("{0}; mend it there")]
    PolicyInvalid(String),
    #[error("{0} needs a clone of {1}; run pr-loop in one")]
    NeedsClone(&'static str, RepoName),
    #[error("this is no git checkout; run it in a clone")]
    NoCheckout,
    #[error("no remote leads to {0}; add one with git remote add")]
    NoRemote(Repo),
    #[error("there is nothing to ship: {0} has all of this")]
    NothingToShip(String),
    #[error("{0} is pushed, but has no pull request yet: {1}")]
    NotOpened(String, ForgeError),
    #[error(
        "cannot tell what #{0} merged of this branch: {1}; if this is new work, name a new branch with --branch"
    )]
    MergeUnknown(PrNumber, GitError),
    #[error(
        "#{number} has merged this branch's earlier commits, and they would be proposed again; \
         take the new work to a branch from {base}, or run git pull --no-rebase {remote} {base}"
    )]
    AlreadyMerged { number: PrNumber, remote: String, base: String },
    #[error("nothing was torn down: {0}")]
    Teardown(drover_worktree::teardown::TeardownError),
    /// The function that the caller gave for the answer failed.
    #[error("cannot print the answer: {0}")]
    Undelivered(#[from] io::Error),
    #[error(transparent)]
    Locate(#[from] LocateError),
    #[error(transparent)]
    Gate(#[from] GateError),
    #[error(transparent)]
    Forge(#[from] ForgeError),
    #[error(transparent)]
    Store(#[from] drover_store::StoreError),
    #[error(transparent)]
    Respond(#[from] drover_respond::RespondError),
    #[error(transparent)]
    Monitor(#[from] drover_watch::monitor::Refusal),
    #[error(transparent)]
    Ship(#[from] drover_worktree::ship::ShipError),
    #[error(transparent)]
    Git(#[from] GitError),
}

impl From<WatchError> for Error {
    fn from(error: WatchError) -> Self {
        match error {
            WatchError::Forge(error) => error.into(),
            WatchError::Gate(error) => error.into(),
            WatchError::Respond(error) => error.into(),
            WatchError::Store(error) => error.into(),
            WatchError::Monitor(error) => error.into(),
            WatchError::Undelivered(error) => error.into(),
        }
    }
}

impl Error {
    /// For `map_err`: says which of the caller's inputs an error is about.
    pub fn about<E: Into<Cause>>(name: impl std::fmt::Display) -> impl Fn(E) -> Self {
        move |cause| Self::Input(name.to_string(), cause.into())
    }

    /// Whether the caller's arguments make no sense.
    pub fn is_usage(&self) -> bool {
        match self {
            Self::Locate(error) => error.is_usage(),
            _ => matches!(self, Self::Usage(_) | Self::Gate(GateError::Reviewers(_))),
        }
    }

    /// Whether trying again later may succeed.
    pub fn is_transient(&self) -> bool {
        self.of_forge().is_some_and(ForgeError::is_transient)
    }

    /// The request's own error, if a request failed.
    pub fn of_forge(&self) -> Option<&ForgeError> {
        match self {
            Self::Forge(error)
            | Self::Gate(GateError::Forge(error))
            | Self::Locate(LocateError::Forge(error))
            | Self::Respond(drover_respond::RespondError::Forge(error)) => Some(error),
            _ => None,
        }
    }
}
