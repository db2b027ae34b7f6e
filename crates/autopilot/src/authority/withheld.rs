//! Why the authority does not merge a pull request.

use drover_classify::FinalState;

use super::report::EligibilityReport;

/// Why a pull request is not merged.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Withheld {
    /// Where it stands.
    pub state: FinalState,
    /// Why, on one line. It may quote an error from the forge or the assessment.
    pub detail: String,
    /// The smallest step that moves it on.
    pub next: String,
    /// What a person must do, or `none`.
    pub action_needed: String,
    /// The comment that would clear the gates, to be shown whole, as in a code block.
    pub decision_comment: Option<String>,
    /// Whether asking again may give another answer, with nobody doing anything.
    pub is_transient: bool,
    /// The eligibility report, under `auto`.
    pub eligibility: Option<Box<EligibilityReport>>,
}

impl Withheld {
    pub(super) fn new(
        state: FinalState,
        detail: impl Into<String>,
        next: impl Into<String>,
    ) -> Self {
        Self {
            state,
            detail: detail.into(),
            next: next.into(),
            action_needed: "none".to_owned(),
            decision_comment: None,
            is_transient: state == FinalState::WaitingOnChecksOrReview,
            eligibility: None,
        }
    }

    pub(super) fn needing(self, action: impl Into<String>) -> Self {
        Self { action_needed: action.into(), ..self }
    }
}
