//! Why a pull request could not be judged.

use drover_forge::ForgeError;
use drover_review::PolicyError;

use crate::trust::TrustError;

/// Why a pull request could not be judged.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum GateError {
    /// It could not be read.
    #[error(transparent)]
    Forge(#[from] ForgeError),
    /// The caller named a reviewer that the policy does not know.
    #[error("--reviewers: {0}")]
    Reviewers(PolicyError),
    /// The trust lists that apply have a mistake.
    #[error(transparent)]
    Trust(#[from] TrustError),
}

impl GateError {
    /// Whether asking again later may succeed.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Forge(error) if error.is_transient())
    }
}
