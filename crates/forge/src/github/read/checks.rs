//! Check runs, statuses and workflow runs.

use drover_facts::{Annotation, App, Check, CheckKind, CheckState, Checks, WorkflowRun, build};

use super::nodes::nodes;
use crate::github::wire::{self, word};

/// The checks, and the row and node id of each failed job whose annotations are missing.
pub(in crate::github) fn convert(
    commit: Option<wire::CommitChecks>,
) -> (Checks, Vec<(usize, String)>) {
    let (mut checks, mut unexplained) = (Checks::default(), Vec::new());
    let Some(commit) = commit else {
        checks.rows.mark_unknown("GitHub did not give the head commit");
        return (checks, unexplained);
    };
    checks.commit = Some(commit.oid);

    // A commit on which nothing has reported has no rollup.
    let contexts = commit.status_check_rollup.map_or(Some(Vec::new()), |it| it.contexts.nodes);
    for (index, context) in nodes(contexts, &mut checks.rows).into_iter().enumerate() {
        let row = match context {
            wire::ContextPageNodes::CheckRun(run) => {
                if run.annotations.is_none() && ended_badly(run.conclusion.as_ref()) {
                    unexplained.push((index, run.id.clone()));
                }
                check_run(run)
            }
            wire::ContextPageNodes::StatusContext(context) => status(context),
            wire::ContextPageNodes::Unknown => build!(Check { name: "a new kind of check".into() }),
        };
        checks.rows.seen_mut().push(row);
    }

    let suites = commit.check_suites.map_or(Some(Vec::new()), |page| page.nodes);
    let runs = nodes(suites, &mut checks.runs).into_iter().filter_map(workflow_run).collect();
    *checks.runs.seen_mut() = runs;
    (checks, unexplained)
}

pub(super) fn annotations(wire: wire::Annotations) -> Vec<Annotation> {
    let convert = |wire: wire::AnnotationsNodes| {
        build!(Annotation {
            level: wire.annotation_level.map(|level| word(&level).into()),
            path: wire.path,
            message: wire.message,
        })
    };
    wire.nodes.into_iter().flatten().flatten().map(convert).collect()
}

/// A conclusion counts only once the status is complete: a run can be stuck in progress with one.
pub(in crate::github) fn state(status: &str, conclusion: Option<&str>) -> CheckState {
    if status.eq_ignore_ascii_case("completed") {
        return conclusion.map(CheckState::from).unwrap_or_default();
    }
    match CheckState::from(status) {
        CheckState::Success | CheckState::Neutral | CheckState::Skipped => {
            CheckState::Other(format!("unfinished {status}"))
        }
        progress => progress,
    }
}

/// Only these jobs' annotations are kept, since a batch asks for no others and must read alike.
fn ended_badly(conclusion: Option<&wire::CheckConclusionState>) -> bool {
    use wire::CheckConclusionState::{NEUTRAL, SKIPPED, SUCCESS};
    !matches!(conclusion, None | Some(SUCCESS | NEUTRAL | SKIPPED))
}

fn check_run(wire: wire::ContextPageNodesOnCheckRun) -> Check {
    let state = state(&word(&wire.status), wire.conclusion.as_ref().map(word).as_deref());
    let explanation = wire.annotations.filter(|_| ended_badly(wire.conclusion.as_ref()));
    let suite = wire.check_suite;
    build!(Check {
        name: wire.name,
        id: id(wire.database_id),
        state,
        url: wire.details_url,
        app: suite.app.map(|app| build!(App { slug: app.slug, id: id(app.database_id) })),
        run_id: suite.workflow_run.and_then(|run| id(run.database_id)),
        started_at: wire.started_at,
        completed_at: wire.completed_at,
        description: wire.title,
        annotations: explanation.map(annotations).unwrap_or_default(),
    })
}

fn status(wire: wire::ContextPageNodesOnStatusContext) -> Check {
    build!(Check {
        name: wire.context,
        kind: CheckKind::Status,
        state: word(&wire.state).into(),
        url: wire.target_url,
        started_at: Some(wire.created_at),
        description: wire.description,
    })
}

/// Installed apps leave suites queued for ever, so only a workflow's suite means anything.
fn workflow_run(suite: wire::SuitePageNodes) -> Option<WorkflowRun> {
    let run = suite.workflow_run?;
    Some(build!(WorkflowRun {
        id: id(run.database_id).unwrap_or_default(),
        workflow_id: id(run.workflow.database_id),
        workflow: run.workflow.name,
        event: run.event,
        state: state(&word(&suite.status), suite.conclusion.as_ref().map(word).as_deref()),
        created_at: Some(run.created_at),
        updated_at: Some(run.updated_at),
        url: Some(run.url),
    }))
}

fn id(number: Option<i64>) -> Option<u64> {
    u64::try_from(number?).ok()
}
