//! Where a pull request stands, in one word.

use drover_facts::PrState;

use super::{Blocker, Needs};
use crate::wording::displays_as;

displays_as! {
    /// Where a pull request stands.
    FinalState {
        /// It has landed.
        Merged = "merged",
        /// It was closed without a merge.
        Closed = "closed",
        /// Every gate passes.
        ReadyGatesClean = "ready-gates-clean",
        /// Every gate passes, and nobody has given the authority to merge.
        ReadyNoMergeAuthority = "ready-no-merge-authority",
        /// Every gate passes, and the policy wants a maintainer's decision for this head.
        ReadyHumanReviewRequired = "ready-human-review-required",
        /// Every gate passes, and the evidence for merging it unattended is missing.
        AutonomousMergeEvidenceUnknown = "autonomous-merge-evidence-unknown",
        /// There is no pull request.
        NoPrEvidence = "no-pr-evidence",
        /// There is something to fix or answer.
        NeedsWork = "needs-work",
        /// A person must decide or permit something.
        BlockedUserInput = "blocked-user-input",
        /// A person must mend something outside the pull request.
        ExternalGateFailing = "external-gate-failing",
        /// Checks or reviews are still to come.
        WaitingOnChecksOrReview = "waiting-on-checks-or-review",
    }
}

impl FinalState {
    pub(super) fn of(state: PrState, blockers: &[Blocker]) -> Self {
        let needing = |needs| blockers.iter().filter(move |blocker| blocker.needs == needs);
        match (state, blockers.iter().map(|blocker| blocker.needs).min()) {
            (PrState::Merged, _) => Self::Merged,
            (PrState::Open, None) => Self::ReadyGatesClean,
            (PrState::Open, Some(Needs::Work)) => Self::NeedsWork,
            (PrState::Open, Some(Needs::Wait)) => Self::WaitingOnChecksOrReview,
            (PrState::Open, _) if needing(Needs::Person).all(|it| it.is_external) => {
                Self::ExternalGateFailing
            }
            (PrState::Open, _) => Self::BlockedUserInput,
            _ => Self::Closed,
        }
    }
}
