//! Facts to tell stories with.

use chrono::TimeDelta;
use drover_classify::facts::{
    Activity, ActivityKind, Actor, Annotation, AnnotationLevel, App, Association, Check,
    CheckState, MergeState, Mergeable, PrFacts, PrNumber, RequiredCheck, ReviewState, Time,
    WorkflowRun, build,
};

pub(crate) const UNPAID: &str =
    "The job was not started because your account is locked due to a billing issue.";

/// A change to [`green`] facts.
pub(crate) type Change = fn(&mut PrFacts);

pub(crate) fn now() -> Time {
    "2026-03-20T12:00:00Z".parse().unwrap()
}

pub(crate) fn hours_ago(hours: i64) -> Option<Time> {
    Some(now() - TimeDelta::hours(hours))
}

/// Ready, with its one check `build` passed.
pub(crate) fn green() -> PrFacts {
    let mut facts = build!(PrFacts {
        number: PrNumber(38),
        author: Some(Actor::person("dana")),
        base_ref: "main".into(),
        head_ref: "feature".into(),
        head_sha: Some("aaaaaaaa".into()),
        mergeable: Mergeable::Mergeable,
        merge_state_status: Some(MergeState::Clean),
        behind: Some(0),
        updated_at: hours_ago(1),
    });
    check(&mut facts, "build", "success");
    facts
}

pub(crate) fn green_but(change: impl FnOnce(&mut PrFacts)) -> PrFacts {
    let mut facts = green();
    change(&mut facts);
    facts
}

/// Adds a check that is newer than all the others.
pub(crate) fn check<'a>(facts: &'a mut PrFacts, name: &str, state: &str) -> &'a mut Check {
    let rows = facts.checks.rows.seen_mut();
    let id = Some(rows.len() as u64);
    rows.push_mut(build!(Check { id, name: name.into(), state: CheckState::from(state) }))
}

pub(crate) fn annotate(check: &mut Check, path: &str, message: &str) {
    let level = Some(AnnotationLevel::Failure);
    check.annotations.push(build!(Annotation {
        level,
        path: path.into(),
        message: message.into()
    }));
}

pub(crate) fn unpaid(facts: &mut PrFacts, name: &str) {
    annotate(check(facts, name, "failure"), ".github", UNPAID);
}

/// Adds the newest run of a workflow, with these jobs.
pub(crate) fn run<'a>(
    facts: &'a mut PrFacts,
    workflow_id: u64,
    state: &str,
    jobs: &[(&str, &str)],
) -> &'a mut WorkflowRun {
    let id = facts.checks.runs.seen().len() as u64 + 1;
    for (name, state) in jobs {
        let job = check(facts, name, state);
        (job.run_id, job.app) = (Some(id), Some(build!(App { slug: "github-actions".into() })));
    }
    facts.checks.runs.seen_mut().push_mut(build!(WorkflowRun {
        id,
        workflow_id: Some(workflow_id),
        workflow: "CI".into(),
        event: "pull_request".into(),
        state: state.into(),
        created_at: hours_ago(1),
    }))
}

pub(crate) fn require(facts: &mut PrFacts, name: &str) {
    facts.rules.seen_mut().required_checks.push(build!(RequiredCheck { name: name.into() }));
}

/// Adds a member's comment, later than all the others.
pub(crate) fn comment<'a>(facts: &'a mut PrFacts, login: &str) -> &'a mut Activity {
    let all = facts.activity.seen_mut();
    let place = all.len() as i64;
    all.push_mut(build!(Activity {
        id: place.to_string(),
        author: (login != "ghost").then(|| Actor::person(login)),
        association: Some(Association::Member),
        at: hours_ago(100 - place),
        body: "Hello.".into(),
    }))
}

pub(crate) fn review<'a>(facts: &'a mut PrFacts, login: &str, state: &str) -> &'a mut Activity {
    let review = comment(facts, login);
    (review.kind, review.review_state) = (ActivityKind::Review, Some(ReviewState::from(state)));
    review
}
