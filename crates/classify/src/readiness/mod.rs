//! May it merge now, and if not, exactly why.

mod answer;
mod assessment;
mod blocker;
mod branch;
mod ci;
mod holds;
mod label;
mod options;
mod refusals;
mod reviewers;
mod reviews;
mod stack;
mod state;
mod train;

use drover_facts::{PrFacts, PrState, Time};

pub use self::answer::{Readiness, Ready};
use self::assessment::Assessment;
pub use self::blocker::{Blocker, Code, Needs};
pub use self::branch::unexpected_head;
pub use self::options::{ReadinessOptions, Role};
pub use self::stack::{StackHold, stack_hold};
pub use self::state::{FinalState, StateGroup};
pub use self::train::{ejection, ejection_topic};
use crate::checks::{CheckReading, JudgedCheck, read_checks};

/// Judges whether a pull request may merge. Whatever is unread or unrecognised blocks.
pub fn assess(facts: &PrFacts, options: &ReadinessOptions, now: Time) -> Readiness {
    let mut it = Assessment { facts, options, now, blockers: Vec::new(), notes: Vec::new() };
    let reading = read_checks(facts, &options.checks, &options.review, now);
    match facts.state {
        PrState::Open => {
            it.judge_head();
            it.judge_holds();
            it.judge_label();
            it.judge_dependencies();
            it.judge_branch(&reading);
            it.judge_stack();
            it.judge_ci(&reading);
            it.judge_reviews();
            it.judge_reviewers(&reading);
            it.judge_refusals();
            it.judge_train();
            // Last, because it asks whether anything above explains what the forge says.
            it.judge_merge_state(&reading);
        }
        PrState::Merged => {
            it.notes.extend(
                unexpected_head(facts, options.expected_head.as_ref())
                    .map(|it| format!("{it}, and that is what merged")),
            );
        }
        _ => it.blockers.push(Blocker::person(
            Code::Closed,
            "closed without merge",
            "Reopen it, or leave it closed",
        )),
    }
    let CheckReading { mut checks, reviewers, .. } = reading;
    checks.sort_by_cached_key(|check| {
        let JudgedCheck { outcome, name, run_id, state, url, required, .. } = check;
        (*outcome, name.clone(), *run_id, state.to_string(), url.clone(), *required)
    });
    checks.iter_mut().for_each(|check| check.row = None);
    let mut answer = Readiness::of(facts, &it.name(), it.blockers);
    (answer.checks, answer.reviewers, answer.notes) = (checks, reviewers, it.notes);
    answer
}
