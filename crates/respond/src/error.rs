//! Why something was not said.

use drover_forge::{ForgeError, WriteFailure};
use drover_review::PlanError;
use drover_store::StoreError;

/// A write failed, or was not begun. The same call may always be made again.
#[derive(Debug, thiserror::Error)]
pub enum RespondError {
    /// The forge refused, or could not be reached.
    #[error(transparent)]
    Forge(#[from] ForgeError),
    /// The cursor cannot be used.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The pull request is in no state to be written to.
    #[error(transparent)]
    AnswerPlan(#[from] PlanError),
    /// A review could not be requested.
    #[error(
        "cannot ask {login} for a review: {cause}; check the name, and that the account may review here"
    )]
    NotAsked {
        /// The account.
        login: String,
        /// What the forge said.
        cause: ForgeError,
    },
    /// Another machine, or a person on our side, answered first.
    #[error("our side has answered since the findings were read; try again")]
    Forestalled,
    /// No reply came, and a reading could not settle it.
    #[error(
        "the comment may or may not have been posted ({0}); run the same command again, which will not post it twice"
    )]
    InDoubt(String),
    /// The forge said yes, and a later reading says no.
    #[error(
        "the forge accepted the {0} and does not show it; look at the pull request before you send it again"
    )]
    NotShown(&'static str),
}

impl RespondError {
    /// Whether the same call may succeed later with nothing changed.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Forge(error) | Self::NotAsked { cause: error, .. } => error.is_transient(),
            Self::Store(error) => matches!(error, StoreError::Busy(_)),
            Self::AnswerPlan(error) => *error != PlanError::UnsentReview,
            Self::Forestalled | Self::InDoubt(_) => true,
            Self::NotShown(_) => false,
        }
    }
}

impl WriteFailure for RespondError {
    fn may_have_landed(&self) -> bool {
        matches!(self, Self::Forge(error) if error.may_have_landed())
    }

    fn is_worth_repeating(&self) -> bool {
        self.may_have_landed()
    }
}
