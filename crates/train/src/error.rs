//! Why a train stopped short.

use drover_facts::PrNumber;
use drover_forge::{ForgeError, WriteError};
use drover_gate::GateError;
use drover_respond::RespondError;
use drover_shepherd::{LeaseError, Status};
use drover_worktree::GitError;

/// Why a train could not take its next step. What it has done so far is on the forge.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum TrainError {
    #[error("git could not fetch, merge or push: {0}; check that git may push to the repository")]
    Git(#[from] GitError),
    #[error("the remote has no branch {0}")]
    NoBase(String),
    #[error("the branch {0} is not one that this train wrote; delete it, and run again")]
    ForeignBranch(String),
    #[error("the batch has merged #{0}, and the forge does not yet show it as merged")]
    Unrecorded(PrNumber),
    #[error(transparent)]
    Lease(#[from] LeaseError),
    #[error(transparent)]
    Forge(#[from] ForgeError),
    #[error("the forge refused: {0}")]
    Write(#[from] WriteError),
    #[error(transparent)]
    Gate(#[from] GateError),
    #[error(transparent)]
    Respond(#[from] RespondError),
}

impl TrainError {
    pub(crate) fn status(&self) -> Status {
        match self {
            Self::Forge(error)
            | Self::Write(WriteError::Forge(error))
            | Self::Gate(GateError::Forge(error))
            | Self::Respond(RespondError::Forge(error)) => Status::after(error),
            Self::Lease(LeaseError::Held { .. } | LeaseError::Lost) | Self::Unrecorded(_) => {
                Status::Waiting
            }
            Self::Write(WriteError::NotNow(_)) => Status::Waiting,
            Self::ForeignBranch(_) | Self::Write(_) => Status::Blocked,
            _ => Status::Error,
        }
    }
}
