//! Whether it is the platform or us.

use chrono::TimeDelta;
use drover_classify::health::*;
use drover_facts::{
    BranchRun, BranchRuns, Check, CheckState, Component, Incident, Mergeable, PrFacts, Section,
    StatusPage, Time, build,
};

const NOW: Time = Time::UNIX_EPOCH;
const WHOLE: &[&str] = &["new CI pull_request", "old CI pull_request"];

/// A probe of the head `new`, an hour old with one passing check, beside a green page.
struct Case {
    facts: PrFacts,
    committed_at: Result<Option<Time>, String>,
    runs: Result<BranchRuns, String>,
    page: Result<StatusPage, String>,
}

impl Case {
    /// Each run is `head workflow event`.
    fn new(runs: &[&str]) -> Self {
        let runs = runs.iter().map(|run| {
            let [head, workflow, event] = run.split(' ').collect::<Vec<_>>()[..] else { panic!() };
            build!(BranchRun { head: head.into(), workflow: workflow.into(), event: event.into() })
        });
        let mut facts = build!(PrFacts { head_sha: Some("new".into()) });
        facts.checks.rows = vec![build!(Check { state: CheckState::Success })].into();
        Self {
            facts,
            committed_at: Ok(Some(NOW - TimeDelta::hours(1))),
            runs: Ok(build!(BranchRuns { runs: runs.collect() })),
            page: Ok(page("operational")),
        }
    }

    fn assess(self) -> Health {
        let Self { facts, committed_at, runs, page } = self;
        let subject = Subject::Read { facts: Box::new(facts), committed_at, runs };
        assess(&Probe { subject, page: Some(page), ..Probe::default() }, NOW)
    }

    /// The kind of the first anomaly, or the reason for measuring nothing, or `clean`.
    fn outcome(self) -> &'static str {
        let health = self.assess();
        let anomaly = health.anomalies.first().map(|anomaly| anomaly.kind);
        anomaly.or(health.self_measured_reason).unwrap_or("clean")
    }
}

fn component(name: &str, status: &str) -> Component {
    build!(Component { name: name.into(), status: status.into() })
}

fn page(actions: &str) -> StatusPage {
    let components =
        vec![component("GitHub Actions", actions), component("Copilot", "major_outage")];
    build!(StatusPage { components })
}

#[test]
fn the_two_signals_give_four_verdicts_and_only_an_anomaly_explains() {
    use HealthVerdict::{
        DegradedAttributed as Them, DegradedUnattributed as Unsaid, Healthy, Unknown,
    };
    for (runs, explains, verdicts) in [
        (&WHOLE[1..], "a stall", [Them, Unsaid, Unsaid]),
        (WHOLE, "nothing", [Them, Healthy, Unknown]),
        (&WHOLE[..1], "nothing", [Them, Unknown, Unknown]),
    ] {
        let pages = [Ok(page("partial_outage")), Ok(page("operational")), Err("down".into())];
        for (page, verdict) in pages.into_iter().zip(verdicts) {
            let health = Case { page, ..Case::new(runs) }.assess();
            assert_eq!(health.verdict, verdict, "{health:?}");
            assert!(health.explains.starts_with(explains), "{health:?}");
        }
    }
}

#[test]
fn the_baseline_is_what_ran_on_every_earlier_head() {
    for (runs, outcome) in [
        (&["new CI push", "b CI push", "b Docs push", "a CI push"][..], "clean"),
        (&["new Docs push", "b CI push", "a CI push"], "missing_workflow_run"),
        (&["new CI push", "a CI push", "a CI pull_request"], "missing_workflow_run"),
        (&["new CI schedule", "a CI push"], "no_run_for_head"),
        (&["new CI push", "a CI workflow_dispatch"], "no_prior_heads"),
        (&["new CI push", "b CI push", "a Docs push"], "no_required_baseline"),
        (&[], "no_prior_heads"),
    ] {
        assert_eq!(Case::new(runs).outcome(), outcome, "{runs:?}");
    }
}

#[test]
fn doubt_is_neither_clean_nor_an_anomaly() {
    type Doubt = fn(&mut Case);
    let about_the_runs: [(Doubt, _); 5] = [
        (|case| case.committed_at = Ok(Some(NOW - TimeDelta::seconds(299))), "head_too_fresh"),
        (|case| case.committed_at = Ok(Some(NOW + TimeDelta::hours(1))), "head_age_unknown"),
        (|case| case.committed_at = Err("401".into()), "probe_errors_present"),
        (|case| case.runs = Err("429".into()), "run_comparison_failed"),
        (|case| case.facts.mergeable = Mergeable::Conflicting, "no_required_baseline"),
    ];
    let about_the_rest: [(Doubt, _); 4] = [
        (|case| case.runs.as_mut().unwrap().truncated = true, "runs_page_truncated"),
        (|case| case.facts.checks.rows = Vec::new().into(), "rollup_empty_with_runs"),
        (|case| case.facts.checks.rows = Section::unknown("502"), "probe_errors_present"),
        (|case| case.facts.checks.commit = Some("old".into()), "nothing_measurable"),
    ];
    let check = |runs, doubts: &[(Doubt, &str)]| {
        for (doubt, reason) in doubts {
            let mut case = Case::new(runs);
            doubt(&mut case);
            assert_eq!(case.outcome(), *reason);
        }
    };
    check(WHOLE, &about_the_runs);
    check(&WHOLE[1..], &about_the_runs);
    check(WHOLE, &about_the_rest);
}

#[test]
fn a_check_with_no_state_is_an_anomaly_even_with_no_name_on_a_fresh_head() {
    for state in [CheckState::Unreported, "".into()] {
        let mut case = Case { committed_at: Ok(Some(NOW)), ..Case::new(&[]) };
        case.facts.checks.rows = vec![build!(Check { state })].into();
        assert_eq!(case.outcome(), "empty_state_check");
    }
}

#[test]
fn pushes_to_our_branch_are_no_baseline_for_a_forks() {
    let mut case = Case::new(&["new CI pull_request", "ours CI push"]);
    case.facts.is_fork = true;
    assert_eq!(case.outcome(), "no_prior_heads");
}

#[test]
fn only_components_in_scope_attribute() {
    use PageState::{Incident as Open, Operational, Unknown};
    let read = |page, scope: &str| {
        let probe =
            Probe { page: Some(Ok(page)), components: vec![scope.into()], ..Probe::default() };
        assess(&probe, NOW).status_page
    };
    for (scope, status, named, indicator, state) in [
        ("actions", "investigating", &["GitHub Actions"][..], "none", Open),
        ("actions", "resolved", &["GitHub Actions"], "none", Operational),
        ("actions", "investigating", &["Copilot"], "major", Operational),
        ("actions", "monitoring", &[], "major", Open),
        ("actions", "monitoring", &[], "minor", Operational),
        (" COPILOT ", "resolved", &[], "none", Open),
        ("actoins", "investigating", &[], "critical", Unknown),
        ("", "investigating", &[], "critical", Unknown),
    ] {
        let components = named.iter().map(|name| component(name, "")).collect();
        let mut page = page("operational");
        page.incidents.push(build!(Incident { status: status.into(), components }));
        page.indicator = indicator.into();
        assert_eq!(read(page, scope), state, "{scope} {status} {named:?}");
    }
    assert_eq!(read(page(""), "actions"), Unknown);
}

#[test]
fn forge_text_loses_its_control_characters() {
    let health = Case::new(&["new CI push", "old \u{1b}[2J\u{202e} push"]).assess();
    assert!(health.anomalies[0].detail.starts_with("`�[2J�`"));
}

#[test]
fn the_answer_says_what_was_probed() {
    let (repo, page_url) = (Some("o/r".to_owned()), Some("page".to_owned()));
    let health = assess(&Probe { repo, page_url, ..Default::default() }, NOW);
    assert_eq!(health.repo.zip(health.status_page_url), Some(("o/r".into(), "page".into())));
}

#[test]
fn a_head_of_just_the_least_age_gets_both_checks() {
    let committed_at = Ok(Some(NOW - Probe::default().min_age));
    let checks_run = Case { committed_at, ..Case::new(WHOLE) }.assess().checks_run;
    assert!(checks_run.run_comparison && checks_run.rollup_empty_state);
}
