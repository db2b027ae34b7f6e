//! Why a wait broke off.

use drover_forge::ForgeError;
use drover_gate::GateError;
use drover_respond::RespondError;
use drover_store::StoreError;

use crate::monitor::Refusal;

/// Why a wait broke off.
#[derive(Debug, thiserror::Error)]
pub enum WatchError {
    /// The forge failed in a lasting way.
    #[error(transparent)]
    Forge(#[from] ForgeError),
    /// A pull request cannot be judged.
    #[error(transparent)]
    Gate(#[from] GateError),
    /// A reviewer could not be asked again.
    #[error(transparent)]
    Respond(#[from] RespondError),
    /// The file that the wait is kept in cannot be used.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A monitor refused.
    #[error(transparent)]
    Monitor(#[from] Refusal),
    /// The caller could not show a tick.
    #[error(transparent)]
    Undelivered(#[from] std::io::Error),
}
