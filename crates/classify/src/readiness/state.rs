//! Where a pull request stands, in one word.

use drover_facts::PrState;
use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use super::blocker::{Blocker, Needs};

/// Where a pull request stands.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FinalState {
    /// It has landed.
    Merged,
    /// It was closed without a merge.
    Closed,
    /// Every gate passes.
    ReadyGatesClean,
    /// Every gate passes, and nobody has given the authority to merge.
    ReadyNoMergeAuthority,
    /// Every gate passes, and the policy wants a maintainer's decision for this head.
    ReadyHumanReviewRequired,
    /// Every gate passes, and the evidence for merging it unattended is missing.
    AutonomousMergeEvidenceUnknown,
    /// There is no pull request.
    NoPrEvidence,
    /// There is something to fix or answer.
    NeedsWork,
    /// A person must decide or permit something.
    BlockedUserInput,
    /// A person must mend something outside the pull request.
    ExternalGateFailing,
    /// Checks or reviews are still to come.
    WaitingOnChecksOrReview,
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
