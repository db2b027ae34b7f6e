//! What moves a pull request on after each guard.

use drover_facts::PrNumber;

use crate::stop::{Guard, Stop};

/// The next step, and what a person must do.
pub(super) fn advice(number: PrNumber, stop: &Stop) -> (String, &'static str) {
    let (first, action) = match stop.guard {
        Guard::WorkflowChanged | Guard::TestsWeakened | Guard::ChecksSilenced => (
            "Make the fix by hand and push it",
            "Decide whether the fixer's change is right, and push it yourself if so",
        ),
        Guard::HistoryRewritten | Guard::BadLedger | Guard::FixerFailed => {
            ("Mend the fixer or its instructions", "Mend the fixer, or make this fix by hand")
        }
        Guard::CloneChanged => {
            ("Check this clone's hooks and git settings", "Find out why the fixer changed them")
        }
        Guard::EmptyCommit => (
            "Read pr-logs, and fix the cause or re-run a flaky job",
            "Find out why the fixer had nothing to change",
        ),
        Guard::VerifyFailed => {
            ("Make the verify command pass", "Finish the fix by hand, or let the fixer try again")
        }
        Guard::RoundLimit => (
            "Push a fix of your own or raise --max-rounds",
            "Take it over, or allow the fixer more rounds",
        ),
        Guard::NoProgress | Guard::Oscillation => {
            ("Push a fix of your own", "Take it over, since the fixer is going round in circles")
        }
        Guard::UnresolvedConflict => {
            ("Merge the base in by hand and push", "Resolve the conflict by hand")
        }
        Guard::AnotherWriter => ("Let the other writer finish", "Leave it to one writer at a time"),
        Guard::UntrustedHead => (
            "Read the head's changes and add --trust-head",
            "Decide whether this head's instructions and scripts may run here",
        ),
        Guard::ActionsToken => ("Change the token", "Give the loop an app's or a person's token"),
        Guard::GitFailed => ("Mend what git reports", "See that this clone can fetch and push"),
        Guard::Unanswered => {
            ("Mend what the forge reports", "See that the token may write on the pull request")
        }
        Guard::AmbiguousFinding => {
            ("Get the fixer's question answered", "Answer the fixer's question on the pull request")
        }
        Guard::BudgetSpent => {
            ("Raise --budget or drover.loop.budget", "Decide whether the fixer may spend more")
        }
        Guard::NoLock => {
            ("Mend what keeps the lock from being taken", "Make the lock or lease writable")
        }
    };
    // Another writer has made the fixer's commits obsolete.
    let next = match stop.kept.as_ref().filter(|_| stop.guard != Guard::AnotherWriter) {
        Some(kept) => format!("Read the fixer's commits with git log -p {kept} --not --remotes"),
        None => format!("{first}, then run pr-loop {number} again"),
    };
    (next, action)
}
