//! The one reading of a head's checks.

mod base;
mod evidence;
mod outcome;
mod policy;
mod reading;
mod replaced;

use std::collections::HashMap;

use drover_facts::{Check, CheckSource, PrFacts, RequiredCheck, Time, WorkflowRun};
use drover_review::{Policy, reviewer_states};

pub use self::evidence::usual_ci;
pub(crate) use self::evidence::{Evidence, evidence, hinges_on_signs, is_ci_expected};
pub(crate) use self::outcome::GRACE;
pub use self::outcome::Outcome;
use self::policy::Pattern;
pub use self::policy::{CheckPolicy, Expect, OwnJob};
pub(crate) use self::reading::BaseFault;
pub use self::reading::{CheckReading, JudgedCheck};
use self::replaced::Current;

/// The events whose runs the forge shows on a pull request or its entry in the queue.
const SHOWN_EVENTS: [&str; 7] = [
    "pull_request",
    "pull_request_target",
    "pull_request_review",
    "push",
    "deployment",
    "deployment_status",
    "merge_group",
];

/// Judges the checks of the head. Checks of any other commit count for nothing, red or green.
///
/// A review agent that says it was limited, skipped or broke has its check waived, whatever its colour.
pub fn read_checks(
    facts: &PrFacts,
    policy: &CheckPolicy,
    review: &Policy,
    now: Time,
) -> CheckReading {
    let (checks, reviewers) = (&facts.checks, reviewer_states(facts, review, now));
    if let (Some(commit), Some(head)) = (&checks.commit, &facts.head_sha)
        && commit != head
    {
        let gap = format!("the checks are for {}, not the head {}", commit.short(), head.short());
        return CheckReading { gap: Some(gap), reviewers, ..CheckReading::default() };
    }

    let current = Current::of(checks);
    let own_row = policy.own_job.as_ref().and_then(|own| own.find(&current.rows));
    let requirements: Vec<_> =
        facts.rules.seen().required_checks.iter().map(Requirement::new).collect();
    let runs: HashMap<u64, &WorkflowRun> =
        checks.runs.seen().iter().map(|run| (run.id, run)).collect();

    let is_explained = |check: &Check| {
        let owner = review.reviewer_of_check(check);
        reviewers.iter().any(|it| Some(it.name.as_str()) == owner && it.explains(check))
    };
    let others = current.rows.iter().filter(|(row, _)| Some(*row) != own_row);
    let mut judged: Vec<JudgedCheck> = others
        .map(|&(row, check)| JudgedCheck {
            name: check.name.clone(),
            workflow: check.run_id.and_then(|id| runs.get(&id)).map(|run| run.workflow.clone()),
            outcome: Outcome::of_check(check),
            state: check.state.clone(),
            required: requirements.iter().any(|requirement| requirement.is_met_by(check)),
            waived: is_explained(check),
            reviewer: review.reviewer_of_check(check).map(str::to_owned),
            url: check.url.clone(),
            row: Some(row),
            run_id: check.run_id,
            is_bases: false,
            began_at: check.run_id.and_then(|id| runs.get(&id)?.created_at).or(check.started_at),
            // A job that is queued again has no time of its own.
            since: (check.completed_at.max(check.started_at)).or_else(|| {
                let run = runs.get(&check.run_id?)?;
                run.updated_at.max(run.created_at)
            }),
        })
        .collect();
    let own_run = policy.own_job.as_ref().map(|own| own.run_id);
    let other_runs = current.runs.iter().filter(|run| Some(run.id) != own_run);
    judged.extend(unspoken_runs(other_runs.copied(), &judged, checks.source, now));

    // With the rules unread, nothing is known to be advisory.
    if facts.rules.known().is_some() {
        policy.waive(&mut judged);
    }

    let mut base_faults = Vec::new();
    for check in judged.iter_mut().filter(|it| it.outcome == Outcome::Failed && !it.waived) {
        let fault = base::fault(facts, check).filter(|_| check.reviewer.is_none());
        check.is_bases = fault.is_some();
        base_faults.extend(fault.map(|fault| (check.name.clone(), fault)));
    }

    // Required checks are named after jobs, which workflow runs do not show.
    let is_missing = |requirement: &&Requirement<'_>| {
        checks.source == CheckSource::Rollup
            && checks.rows.known().is_some()
            && !current.rows.iter().any(|(_, check)| requirement.is_met_by(check))
    };
    let shows_nothing = checks.source != CheckSource::Rollup && judged.is_empty();
    let gap = (checks.rows.gap().or(checks.runs.gap()))
        .or(shows_nothing.then_some("the token may not read check runs"));
    CheckReading {
        missing: requirements.iter().filter(is_missing).map(|it| it.check.name.clone()).collect(),
        gap: gap.map(str::to_owned),
        set_aside_unpassed: current.replaced_unpassed
            || own_row.is_some()
            || judged.iter().any(|check| check.waived && check.outcome != Outcome::Passed),
        checks: judged,
        base_faults,
        reviewers,
    }
}

/// The runs that say more than their jobs: those with none, and those whose jobs have all passed
/// while the run has not, as when later jobs have yet to appear.
fn unspoken_runs<'a>(
    runs: impl Iterator<Item = &'a WorkflowRun>,
    jobs: &[JudgedCheck],
    source: CheckSource,
    now: Time,
) -> Vec<JudgedCheck> {
    let mut all_passed = HashMap::<u64, bool>::new();
    for job in jobs {
        if let Some(run_id) = job.run_id {
            *all_passed.entry(run_id).or_insert(true) &= job.outcome == Outcome::Passed;
        }
    }
    let judge = |run: &WorkflowRun| {
        let all_passed = all_passed.get(&run.id).copied();
        let outcome =
            Outcome::of_run(run, all_passed.is_none() && source == CheckSource::Rollup, now);
        let is_shown = run.event.is_empty() || SHOWN_EVENTS.contains(&run.event.as_str());
        let says_more = all_passed.map_or(is_shown, |passed| passed && outcome != Outcome::Passed);
        says_more.then(|| JudgedCheck {
            name: run.workflow.clone(),
            workflow: Some(run.workflow.clone()),
            outcome,
            state: run.state.clone(),
            required: false,
            waived: false,
            reviewer: None,
            url: run.url.clone(),
            row: None,
            run_id: Some(run.id),
            since: run.updated_at.max(run.created_at),
            is_bases: false,
            began_at: run.created_at,
        })
    };
    runs.filter_map(judge).collect()
}

/// Whether `check` is the one that a base requires.
pub fn is_reported(required: &RequiredCheck, check: &Check) -> bool {
    Requirement::new(required).is_met_by(check)
}

struct Requirement<'a> {
    check: &'a RequiredCheck,
    name: Pattern<'a>,
}

impl<'a> Requirement<'a> {
    fn new(check: &'a RequiredCheck) -> Self {
        Self { check, name: Pattern::new(&check.name, check.is_glob) }
    }

    /// A status does not say which app posted it; the forge's merge state catches an impostor.
    fn is_met_by(&self, check: &Check) -> bool {
        let apps = self.check.app_id.zip(check.app.as_ref().and_then(|app| app.id));
        self.name.matches(&check.name) && apps.is_none_or(|(wanted, actual)| wanted == actual)
    }
}
