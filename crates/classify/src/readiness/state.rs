//! Where a pull request stands, in one word.

use drover_facts::PrState;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::blocker::{Blocker, Cure, Needs};

/// Where a pull request stands.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FinalState {
    /// It has landed. Exit 0.
    Merged,
    /// It was closed without a merge. Exit 26.
    Closed,
    /// Nothing blocks it. Exit 0; the loop exits 26 if it may merge and the forge refuses.
    ReadyGatesClean,
    /// It is ready, and the loop may not merge it. Exit 0.
    ReadyNoMergeAuthority,
    /// It is ready, and the loop needs a maintainer's decision for this head. Exit 26.
    ReadyHumanReviewRequired,
    /// It is ready, and the loop lacks evidence for merging it unattended. Exit 26, or 11 if asking again may
    /// find it.
    AutonomousMergeEvidenceUnknown,
    /// The loop finds no such pull request. Exit 26.
    NoPrEvidence,
    /// There is something to fix or answer. Exit 20.
    NeedsWork,
    /// A person must decide or permit something. Exit 26.
    BlockedUserInput,
    /// A person must mend something outside the pull request. Exit 26.
    ExternalGateFailing,
    /// Checks or reviews are still to come. Exit 11.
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

/// Who must act, in the one word that every command shows to people. The most pressing comes first.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum StateGroup {
    /// A person must decide, permit or mend something.
    NeedsPerson,
    /// There is something to fix or answer.
    NeedsWork,
    /// It may merge.
    Ready,
    /// It is ready but for an update.
    Behind,
    /// Time will move it.
    Waiting,
    /// It has landed.
    Merged,
    /// It was closed without a merge.
    Closed,
}

impl StateGroup {
    /// An update is nobody's work, so whatever else blocks it decides.
    pub(super) fn of(state: FinalState, needs: Option<Needs>, blockers: &[Blocker]) -> Self {
        let takes_an_update = |blocker: &&Blocker| blocker.cure == Some(Cure::Update);
        let is_behind = blockers.iter().any(|it| takes_an_update(&it));
        match (state, needs) {
            (FinalState::Merged, _) => Self::Merged,
            (FinalState::Closed, _) => Self::Closed,
            (_, None) => Self::Ready,
            (_, Some(Needs::Work | Needs::Wait)) if is_behind => {
                let rest = blockers.iter().filter(|it| !takes_an_update(it));
                rest.map(|it| it.needs).min().map_or(Self::Behind, Self::from)
            }
            (_, Some(needs)) => needs.into(),
        }
    }
}

impl From<Needs> for StateGroup {
    fn from(needs: Needs) -> Self {
        match needs {
            Needs::Work => Self::NeedsWork,
            Needs::Person => Self::NeedsPerson,
            Needs::Wait => Self::Waiting,
        }
    }
}
