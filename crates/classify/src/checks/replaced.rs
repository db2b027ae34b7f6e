//! Sets aside the checks that a later run has replaced.

use std::collections::{HashMap, HashSet};

use drover_facts::{Check, CheckKind, CheckState, Checks, Time, WorkflowRun};

use super::outcome::Outcome;

/// The checks that still stand.
pub(super) struct Current<'a> {
    /// Each with its place in the facts.
    pub(super) rows: Vec<(usize, &'a Check)>,
    pub(super) runs: Vec<&'a WorkflowRun>,
    pub(super) replaced_unpassed: bool,
}

/// What makes two rows reports of the same thing.
#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    kind: CheckKind,
    app: Option<&'a str>,
    run_id: Option<u64>,
    name: &'a str,
}

impl<'a> Current<'a> {
    pub(super) fn of(checks: &'a Checks) -> Self {
        let (runs, old_runs) = split_runs(checks.runs.seen());
        let old_run_ids: HashSet<u64> = old_runs.iter().map(|run| run.id).collect();
        let unfailed_runs: HashSet<u64> = (runs.iter())
            .filter(|run| {
                matches!(Outcome::of_state(&run.state), Outcome::Passed | Outcome::Pending)
            })
            .map(|run| run.id)
            .collect();

        let mut newest = HashMap::new();
        for check in checks.rows.seen() {
            let latest = newest.entry(identity(check)).or_insert(recency(check));
            *latest = recency(check).max(*latest);
        }
        let is_replaced = |check: &Check| {
            let has_successor = newest.get(&identity(check)).is_some_and(|it| *it > recency(check));
            match check.run_id {
                // Two jobs of one run may share a name. The run's own conclusion tells them from
                // two attempts at one job: had the earlier one counted, the run would have failed.
                Some(run) => {
                    let is_earlier_attempt = has_successor
                        && unfailed_runs.contains(&run)
                        && Outcome::of_check(check) != Outcome::Pending;
                    is_earlier_attempt
                        || (old_run_ids.contains(&run) && !was_skipped_since(checks, check))
                }
                // Without its run, a job's workflow is not known, and another's may share its name.
                None if identity(check).app == Some("github-actions") => false,
                None => has_successor,
            }
        };
        let (old_rows, rows): (Vec<_>, Vec<_>) =
            checks.rows.seen().iter().enumerate().partition(|(_, check)| is_replaced(check));
        let mut old_states = (old_rows.iter().map(|(_, check)| &check.state))
            .chain(old_runs.iter().map(|run| &run.state));
        let replaced_unpassed = old_states.any(|state| Outcome::of_state(state) != Outcome::Passed);
        Self { rows, runs, replaced_unpassed }
    }
}

/// Whether each later run of its workflow skipped this job, so that it keeps its result.
fn was_skipped_since(checks: &Checks, job: &Check) -> bool {
    /// A job that is skipped is listed before its matrix or called workflow is expanded.
    fn stem(name: &str) -> &str {
        name.split(" (").next().and_then(|it| it.split(" / ").next()).unwrap_or(name)
    }
    let (runs, rows) = (checks.runs.seen(), checks.rows.seen());
    let Some(own) = runs.iter().find(|run| Some(run.id) == job.run_id) else { return false };
    let mut later = runs.iter().filter(|run| lane(run) == lane(own) && run.id > own.id);
    job.state != CheckState::Skipped
        && later.all(|run| {
            let jobs = || rows.iter().filter(|it| it.run_id == Some(run.id));
            let is_skipped = |it: &Check| it.state == CheckState::Skipped;
            let skips_it = jobs().any(|it| is_skipped(it) && stem(&it.name) == stem(&job.name))
                && !jobs().any(|it| !is_skipped(it) && it.name == job.name);
            // A run that is cancelled for its successor also cancels the jobs that it would have skipped.
            let is_no_result = job.state == CheckState::Cancelled && !jobs().all(is_skipped);
            run.state == CheckState::Skipped || (skips_it && !is_no_result)
        })
}

fn lane(run: &WorkflowRun) -> Option<(u64, &str)> {
    Some((run.workflow_id?, run.event.as_str())).filter(|(_, event)| !event.is_empty())
}

/// The newest run of each workflow and event that was not skipped, and those before it. Runs go by
/// id, since one that is still queued has no start time.
/// One whose workflow or event is not known replaces nothing.
fn split_runs(runs: &[WorkflowRun]) -> (Vec<&WorkflowRun>, Vec<&WorkflowRun>) {
    let mut newest = HashMap::new();
    for run in runs.iter().filter(|run| run.state != CheckState::Skipped) {
        let latest = newest.entry(lane(run)).or_insert(run.id);
        *latest = run.id.max(*latest);
    }
    runs.iter().partition(|run| lane(run).is_none() || newest.get(&lane(run)) <= Some(&run.id))
}

fn identity(check: &Check) -> Identity<'_> {
    Identity {
        kind: check.kind,
        app: check.app.as_ref().map(|app| app.slug.as_str()),
        run_id: check.run_id,
        name: &check.name,
    }
}

fn recency(check: &Check) -> (Option<u64>, Option<Time>) {
    (check.id, check.started_at)
}
