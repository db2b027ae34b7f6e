//! Why a binary could not do its job.

use std::io;

use drover_forge::ForgeError;

use crate::exit::Exit;

/// A failure, in words that name the cause and the next step.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The arguments make no sense.
    #[error("{0}")]
    Usage(String),
    /// Something that the job needs is missing or wrong.
    #[error("{0}")]
    Failed(String),
    /// A branch has no pull request.
    #[error("{0}")]
    NoPull(String),
    /// A request to the forge failed.
    #[error(transparent)]
    Forge(#[from] ForgeError),
    /// A state file cannot be used.
    #[error(transparent)]
    Store(#[from] drover_store::StoreError),
    /// The checkout cannot be read.
    #[error(transparent)]
    Git(#[from] drover_gitdrift::Error),
    /// The answer could not be printed.
    #[error("cannot print the answer: {0}")]
    Print(#[source] io::Error),
}

impl Error {
    pub(crate) fn exit(&self) -> Exit {
        match self {
            Self::Usage(_) => Exit::USAGE,
            _ => Exit::ERROR,
        }
    }

    /// Prints it, unless it is only that the reader went away, as `head` does.
    pub(crate) fn report(&self) {
        if !matches!(self, Self::Print(error) if error.kind() == io::ErrorKind::BrokenPipe) {
            crate::output::error(self);
        }
    }

    /// Whether trying again later may succeed.
    pub(crate) fn is_transient(&self) -> bool {
        matches!(self, Self::Forge(error) if error.is_transient())
    }
}
