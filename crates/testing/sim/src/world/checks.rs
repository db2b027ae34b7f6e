//! A commit's checks as an adapter would report them.

use drover_facts::{Check, CheckKind, CheckState, Checks, WorkflowRun, build};

use super::pull::{Id, Run, Workflow, sha};
use crate::event::Conclusion;

/// Those of `runs` that are for `commit`, and a bot's status, which is always green.
pub(super) fn checks(runs: &[Run], commit: Id) -> Checks {
    let (mut rows, runs): (Vec<_>, Vec<_>) =
        runs.iter().filter(|run| run.commit == commit).map(report).unzip();
    let (kind, state) = (CheckKind::Status, CheckState::Success);
    rows.push(build!(Check { name: "license/cla".into(), kind, state }));
    build!(Checks { commit: Some(sha(commit)), rows: rows.into(), runs: runs.into() })
}

fn report(run: &Run) -> (Check, WorkflowRun) {
    let state = match run.result() {
        None | Some(Conclusion::NeverStarts) => CheckState::InProgress,
        Some(Conclusion::Success) => CheckState::Success,
        Some(Conclusion::Failure) => CheckState::Failure,
        Some(Conclusion::Cancelled) => CheckState::Cancelled,
        Some(Conclusion::Stale) => CheckState::Stale,
        Some(Conclusion::Skipped) => CheckState::Skipped,
        Some(Conclusion::Novel) => CheckState::Other("inconclusive".into()),
    };
    let name = if run.workflow == Workflow::Build { "build" } else { "test" };
    let job = build!(Check {
        name: name.into(),
        state: state.clone(),
        run_id: Some(run.id.into()),
        started_at: Some(run.began_at),
        completed_at: run.has_ended.then_some(run.ends_at),
    });
    let run = build!(WorkflowRun {
        id: run.id.into(),
        workflow: name.into(),
        workflow_id: Some(run.workflow as u64),
        event: "pull_request".into(),
        created_at: Some(run.began_at),
        state,
    });
    (job, run)
}
