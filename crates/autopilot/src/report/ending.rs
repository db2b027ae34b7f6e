//! The final state of each way in which a run can end, and who must then do what.

use drover_classify::{Code, FinalState, Needs, Readiness};
use drover_facts::PrNumber;
use drover_shepherd::Status;

use super::{LoopSummary, Merge, Report, way_on};
use crate::authority::Hold;
use crate::{Guard, Reading, Stop};

const NOBODY: &str = "none";

pub(crate) struct Ending {
    pub(crate) state: FinalState,
    needs: Option<Needs>,
    next: String,
    action_needed: String,
    pub(crate) lacks_permission: bool,
}

impl Ending {
    /// As the gate has it.
    pub(crate) fn judged(readiness: &Readiness) -> Self {
        Self {
            state: readiness.state,
            needs: readiness.needs(),
            next: readiness.next.clone(),
            action_needed: readiness.action_needed.clone(),
            lacks_permission: readiness.has(Code::ChecksBlocked) || readiness.has(Code::Protection),
        }
    }

    /// There is a brief, even if nothing in it blocks.
    pub(crate) fn with_work(self) -> Self {
        match self.state {
            FinalState::NeedsWork => self,
            _ => Self::new(
                FinalState::NeedsWork,
                Some(Needs::Work),
                "Answer what pr-feedback lists",
                NOBODY,
            ),
        }
    }

    pub(crate) fn merged(merge: &Merge) -> Self {
        let next = match merge.teardown.iter().all(|teardown| teardown.held.is_empty()) {
            true => "Archive this task",
            false => {
                "See to what the clean-up held, then run pr-teardown --sweep in the main checkout"
            }
        };
        Self::new(FinalState::Merged, None, next, NOBODY)
    }

    /// The run is out of time, and the loop would have gone on.
    pub(crate) fn waiting(Reading { readiness, facts, .. }: &Reading) -> Self {
        match readiness.needs() {
            Some(Needs::Person | Needs::Wait) => Self::judged(readiness),
            _ => {
                let next = format!("Run pr-loop {} again", facts.number);
                Self::new(FinalState::WaitingOnChecksOrReview, Some(Needs::Wait), next, NOBODY)
            }
        }
    }

    /// Nothing is left for a fixer, whatever the gate calls work.
    pub(crate) fn handed_off(Reading { readiness, .. }: &Reading) -> Self {
        let judged = Self::judged(readiness);
        let is_work =
            |code| readiness.blockers.iter().any(|it| it.code == code && it.needs == Needs::Work);
        let action = match judged.needs {
            Some(Needs::Wait) => {
                let action = "Review it: the automated review rounds are used up".to_owned();
                return Self { action_needed: action, ..judged };
            }
            Some(Needs::Work) if is_work(Code::ChangesRequested) => {
                "Every finding is answered, so ask whoever requested changes to review again"
            }
            Some(Needs::Work) if is_work(Code::ChecksFailed) => {
                "A reviewer's check is red and leaves no finding to fix, so read it"
            }
            Some(Needs::Work) if judged.action_needed != NOBODY => &judged.action_needed,
            _ => return judged,
        };
        Self::new(FinalState::BlockedUserInput, Some(Needs::Person), action, action)
    }

    pub(crate) fn not_ours(readiness: &Readiness) -> Self {
        let judged = Self::judged(readiness);
        Self {
            state: if readiness.ready { FinalState::ReadyNoMergeAuthority } else { judged.state },
            ..judged
        }
    }

    pub(crate) fn held(hold: &Hold) -> Self {
        let needs = match hold.state {
            FinalState::ReadyNoMergeAuthority => None,
            FinalState::NeedsWork => Some(Needs::Work),
            _ if hold.is_transient => Some(Needs::Wait),
            _ => Some(Needs::Person),
        };
        Self::new(hold.state, needs, &hold.next, &hold.action_needed)
    }

    /// It may merge, and the forge will not have it.
    pub(crate) fn obstructed(readiness: &Readiness, status: Status, obstacle: &str) -> Self {
        let state = match status {
            Status::Blocked if readiness.ready => FinalState::ReadyGatesClean,
            _ => FinalState::BlockedUserInput,
        };
        let next = format!("Clear that, then run pr-loop {} again", readiness.number);
        Self::new(state, Some(Needs::Person), next, format!("See why it did not merge: {obstacle}"))
    }

    pub(crate) fn stopped(number: PrNumber, stop: &Stop) -> Self {
        let (next, action) = way_on::after(number, stop);
        Self {
            lacks_permission: matches!(stop.guard, Guard::UntrustedHead | Guard::ActionsToken),
            ..Self::new(FinalState::BlockedUserInput, Some(Needs::Person), next, action)
        }
    }

    pub(crate) fn report(self, mut readiness: Readiness, account: LoopSummary) -> Report {
        readiness.state = self.state;
        (readiness.next, readiness.action_needed) = (self.next, self.action_needed);
        Report { readiness, needs: self.needs, account }
    }

    fn new(
        state: FinalState,
        needs: Option<Needs>,
        next: impl Into<String>,
        action_needed: impl Into<String>,
    ) -> Self {
        let (next, action_needed) = (next.into(), action_needed.into());
        Self { state, needs, next, action_needed, lacks_permission: false }
    }
}
