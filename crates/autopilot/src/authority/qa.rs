//! A hosted QA run as a further gate.

use chrono::TimeDelta;
use drover_classify::{FinalState, JudgedCheck, Outcome, Readiness};
use drover_facts::{CheckState, PrFacts, one_line};
use drover_review::find_note;

use super::withheld::Withheld;

/// How long after the head's last sign of life a run that has not started is still waited for.
const GRACE: TimeDelta = TimeDelta::minutes(30);

/// Withholds the merge unless the check, workflow or run called `name` has succeeded at this head.
///
/// Readiness lets a skipped, waived or absent check by; this does not.
pub(super) fn withhold(name: &str, facts: &PrFacts, readiness: &Readiness) -> Option<Withheld> {
    let name = name.trim();
    let mut checks: Vec<_> =
        readiness.checks.iter().filter(|check| is_named(check, name)).collect();
    let asked_at = find_note(facts, &hosted_ci_topic(facts)).and_then(|note| note.at);
    // Before it is asked for, a hosted job shows as skipped.
    checks.retain(|check| asked_at.is_none() || check.state != CheckState::Skipped);
    let run = format!("the hosted QA run {}", one_line(name));
    let wait = |detail: String| {
        Withheld::new(FinalState::WaitingOnChecksOrReview, detail, format!("Wait for {run}"))
    };
    let failing = |detail: String| {
        Withheld::new(FinalState::ExternalGateFailing, detail, "Run pr-loop again once it passes")
            .needing(format!("Make {run} pass at this head"))
    };
    let Some(gravest) = checks.iter().min_by_key(|check| check.outcome) else {
        let moved = readiness.checks.iter().map(|check| check.since).max().flatten();
        let quiet = facts.read_at.zip(moved.max(facts.head_committed_at).max(asked_at));
        let detail = format!("{run} has not started at this head");
        let is_overdue = quiet.is_some_and(|(now, since)| now - since > GRACE);
        return Some(if is_overdue { failing(detail) } else { wait(detail) });
    };
    match gravest.outcome {
        Outcome::Passed if checks.iter().any(|check| check.state == CheckState::Success) => None,
        Outcome::Pending => Some(wait(format!("{run} has not finished"))),
        _ => Some(failing(format!("{run} ended as {}", one_line(gravest.state.as_str())))),
    }
}

pub(crate) fn is_named(check: &JudgedCheck, name: &str) -> bool {
    check.name == name
        || check.workflow.as_deref() == Some(name)
        || check.run_id.is_some_and(|id| name.parse() == Ok(id))
}

/// The topic of the comment that asks for the hosted CI at this head.
pub(crate) fn hosted_ci_topic(facts: &PrFacts) -> String {
    format!("hosted-ci-{}", facts.head_sha.clone().unwrap_or_default())
}
