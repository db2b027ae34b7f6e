//! Whether a failure is the base's rather than the pull request's.

use drover_facts::{Check, CheckState, Checks, PrFacts};

use super::outcome::Outcome;
use super::reading::{BaseFault, JudgedCheck};
use super::replaced::Current;

/// The words by which a CI service tells its run of a branch from its run of a pull request.
const EVENTS: [&str; 6] = ["push", "pull_request", "pr", "branch", "pr-merge", "pr-head"];

/// What the base's recent commits say of a check that the pull request failed.
pub(super) fn fault(facts: &PrFacts, failed: &JudgedCheck) -> Option<BaseFault> {
    let history = &facts.base_history;
    // A commit that is still being tested is as red as the one before it.
    let failure_from = |place: usize| {
        history.iter().skip(place).find_map(|it| failure(&it.checks, failed)).flatten()
    };
    if let Some(red) = failure_from(0) {
        return Some(BaseFault::Red {
            url: red.url.clone(),
            since: red.completed_at.max(red.started_at),
        });
    }
    // CI tests either the head alone, or its merge with the base of that moment.
    let forked_at = facts.behind.filter(|behind| *behind > 0)? as usize;
    let tip_then = history
        .iter()
        .position(|it| it.committed_at.is_some() && it.committed_at <= failed.began_at);
    let tested = [Some(forked_at), tip_then.filter(|place| *place < forked_at)];
    tested
        .into_iter()
        .flatten()
        .any(|place| failure_from(place).is_some())
        .then_some(BaseFault::Mended)
}

/// The failure of the same check on one commit; `None` while that commit has no answer.
fn failure<'a>(checks: &'a Checks, failed: &JudgedCheck) -> Option<Option<&'a Check>> {
    let rows: Vec<&Check> = Current::of(checks).rows.into_iter().map(|(_, check)| check).collect();
    let is_same = |check: &&Check| {
        let workflow = checks.runs.seen().iter().find(|run| Some(run.id) == check.run_id);
        job_of(&check.name) == job_of(&failed.name)
            && workflow
                .zip(failed.workflow.as_ref())
                .is_none_or(|(run, name)| run.workflow == *name)
    };
    // A later push to the base often cancels a run.
    let is_unfinished = |check: &&Check| {
        check.state == CheckState::Cancelled || Outcome::of_check(check) == Outcome::Pending
    };
    let same: Vec<&Check> = rows.iter().copied().filter(is_same).collect();
    let finished = if same.is_empty() { &rows } else { &same };
    let red = same
        .iter()
        .copied()
        .find(|it| !is_unfinished(it) && Outcome::of_check(it) == Outcome::Failed);
    (red.is_some() || !(finished.is_empty() || finished.iter().any(is_unfinished))).then_some(red)
}

/// `CI / test (push)` and `CI / test (pull_request)` are one job, as are `ci/push/x` and `ci/pr/x`.
fn job_of(name: &str) -> Vec<&str> {
    let parts = name.split(['/', '(', ')']).map(str::trim);
    parts.filter(|part| !part.is_empty() && !EVENTS.contains(part)).collect()
}
