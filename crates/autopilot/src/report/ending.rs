//! The final state of each way in which a run can end, and who must then do what.

use drover_classify::{Code, FinalState, Needs, Readiness};
use drover_facts::{PrFacts, PrNumber, build};
use drover_shepherd::Status;

use super::advice::advice;
use super::summary::{LoopReport, LoopSummary, Merge};
use crate::authority::Withheld;
use crate::coordinate::HelpReason;
use crate::fix::ModelFaultKind;
use crate::stop::{Guard, Stop};

const NOBODY: &str = "none";

/// How a run ended for one pull request.
#[derive(Debug, Clone)]
pub struct Ending {
    /// The last reading, under the loop's own conclusion.
    pub readiness: Readiness,
    needs: Option<Needs>,
    /// What a person would be asked for.
    lacks: HelpReason,
}

impl Ending {
    /// As the gate has it.
    pub(crate) fn judged(readiness: &Readiness) -> Self {
        let Readiness { state, next, action_needed, .. } = readiness;
        let is_refused = readiness.has(Code::ChecksBlocked) || readiness.has(Code::Protection);
        let ending = Self::new(readiness, *state, readiness.needs(), next, action_needed);
        if is_refused { Self { lacks: HelpReason::Permission, ..ending } } else { ending }
    }

    /// There is a brief, even if nothing in it blocks.
    pub(crate) fn with_work(readiness: &Readiness) -> Self {
        let (state, next) = (FinalState::NeedsWork, "Answer what pr-feedback lists");
        match readiness.state == state {
            true => Self::judged(readiness),
            false => Self::new(readiness, state, Some(Needs::Work), next, NOBODY),
        }
    }

    pub(crate) fn merged(readiness: &Readiness, merge: &Merge) -> Self {
        let next = match merge.teardown.iter().all(|teardown| teardown.held.is_empty()) {
            true => &archive(readiness),
            false => {
                "See to what the clean-up held, then run pr-teardown --sweep in the main checkout"
            }
        };
        Self::new(readiness, FinalState::Merged, None, next, NOBODY)
    }

    /// The run is out of time, and the loop would have gone on.
    pub(crate) fn waiting(readiness: &Readiness) -> Self {
        if matches!(readiness.needs(), Some(Needs::Person | Needs::Wait)) {
            return Self::judged(readiness);
        }
        let next = format!("Run pr-loop {} again", readiness.number);
        Self::new(readiness, FinalState::WaitingOnChecksOrReview, Some(Needs::Wait), &next, NOBODY)
    }

    /// Nothing is left for a fixer, whatever the gate calls work.
    pub(crate) fn handed_off(readiness: &Readiness) -> Self {
        let is_work =
            |code| readiness.blockers.iter().any(|it| it.code == code && it.needs == Needs::Work);
        let action = match readiness.needs() {
            needs @ Some(Needs::Wait) => {
                let action = "Review it: the automated review rounds are used up";
                return Self::new(readiness, readiness.state, needs, &readiness.next, action);
            }
            Some(Needs::Work) if is_work(Code::ChangesRequested) => {
                "Every finding is answered, so ask whoever requested changes to review again"
            }
            Some(Needs::Work) if is_work(Code::ChecksFailed) => {
                "A reviewer's check is red and leaves no finding to fix, so read it"
            }
            Some(Needs::Work) if readiness.action_needed != NOBODY => &readiness.action_needed,
            _ => return Self::judged(readiness),
        };
        Self::for_a_person(readiness, action, action)
    }

    pub(crate) fn not_ours(readiness: &Readiness) -> Self {
        let state =
            if readiness.ready { FinalState::ReadyNoMergeAuthority } else { readiness.state };
        Self::new(readiness, state, readiness.needs(), &readiness.next, &readiness.action_needed)
    }

    pub(crate) fn withheld(readiness: &Readiness, withheld: &Withheld) -> Self {
        let needs = match withheld.state {
            FinalState::ReadyNoMergeAuthority => None,
            FinalState::NeedsWork => Some(Needs::Work),
            _ if withheld.is_transient => Some(Needs::Wait),
            _ => Some(Needs::Person),
        };
        Self::new(readiness, withheld.state, needs, &withheld.next, &withheld.action_needed)
    }

    /// It may merge, and the forge will not have it.
    pub(crate) fn obstructed(readiness: &Readiness, status: Status, obstacle: &str) -> Self {
        let state = match status {
            Status::Blocked if readiness.ready => FinalState::ReadyGatesClean,
            _ => FinalState::BlockedUserInput,
        };
        let next = format!("Clear that, then run pr-loop {} again", readiness.number);
        let action = format!("See why it did not merge: {obstacle}");
        Self::new(readiness, state, Some(Needs::Person), &next, &action)
    }

    pub(crate) fn stopped(readiness: &Readiness, stop: &Stop) -> Self {
        let (next, action) = advice(readiness.number, stop);
        let lacks = match stop.guard {
            Guard::UntrustedHead | Guard::ActionsToken | Guard::BudgetSpent => {
                HelpReason::Permission
            }
            Guard::AmbiguousFinding => HelpReason::Question,
            _ => HelpReason::BlockedUserInput,
        };
        Self { lacks, ..Self::for_a_person(readiness, &next, action) }
    }

    /// The decision is made, so nobody is asked for it again.
    pub(crate) fn declined(readiness: &Readiness) -> Self {
        match readiness.ready {
            true => Self::new(
                readiness,
                FinalState::ReadyNoMergeAuthority,
                None,
                &archive(readiness),
                NOBODY,
            ),
            false => Self::judged(readiness),
        }
    }

    /// There is work, and the fixer's model does not answer.
    pub(crate) fn without_model(readiness: &Readiness, fault: ModelFaultKind) -> Self {
        let again = format!("run pr-loop {} again", readiness.number);
        let action = match fault {
            ModelFaultKind::NoLogin => "Log the fixer's program in, or give it a key",
            ModelFaultKind::NoCredit => "Add credit to the fixer's account",
            ModelFaultKind::UsageLimit | ModelFaultKind::Outage => {
                let (state, next) = (
                    FinalState::WaitingOnChecksOrReview,
                    format!("Wait, since {fault}, then {again}"),
                );
                return Self::new(readiness, state, Some(Needs::Wait), &next, NOBODY);
            }
        };
        let (state, next) = (FinalState::ExternalGateFailing, format!("{action}, then {again}"));
        Self {
            lacks: HelpReason::Permission,
            ..Self::new(readiness, state, Some(Needs::Person), &next, action)
        }
    }

    pub(crate) fn no_pull_request(number: PrNumber, cause: &str) -> Self {
        let unread = Readiness::unreadable(&build!(PrFacts { number }), cause, false);
        let next = "Open a pull request with pr-ship, or name one";
        Self::new(&unread, FinalState::NoPrEvidence, Some(Needs::Person), next, next)
    }

    /// What the coordinator is asked for, if a person is needed.
    pub(crate) fn help_reason(&self) -> Option<HelpReason> {
        match self.readiness.state {
            FinalState::ReadyHumanReviewRequired | FinalState::ReadyGatesClean => {
                Some(HelpReason::Permission)
            }
            FinalState::BlockedUserInput
            | FinalState::ExternalGateFailing
            | FinalState::AutonomousMergeEvidenceUnknown => Some(self.lacks),
            _ => None,
        }
    }

    pub(crate) fn report(self, summary: LoopSummary) -> LoopReport {
        LoopReport { readiness: self.readiness, needs: self.needs, summary }
    }

    fn for_a_person(readiness: &Readiness, next: &str, action: &str) -> Self {
        Self::new(readiness, FinalState::BlockedUserInput, Some(Needs::Person), next, action)
    }

    fn new(
        readiness: &Readiness,
        state: FinalState,
        needs: Option<Needs>,
        next: &str,
        action: &str,
    ) -> Self {
        let readiness =
            readiness.clone().concluded(state, needs, next.to_owned(), action.to_owned());
        Self { readiness, needs, lacks: HelpReason::BlockedUserInput }
    }
}

fn archive(readiness: &Readiness) -> String {
    format!(
        "Archive this task, if an agent's task made #{}; nothing is left to do",
        readiness.number
    )
}

impl LoopReport {
    /// The report where there is no pull request. `number` is zero if none was named.
    pub fn no_pull_request(number: PrNumber, cause: &str) -> Self {
        Ending::no_pull_request(number, cause).report(LoopSummary::default())
    }
}
