//! Whole runs against the fake GitHub, with a fixer in this process.

use std::sync::Mutex;
use std::time::Duration;

use drover_autopilot::{
    Attempt, Autopilot, Brief, Fixer, Guard, LoopOptions, LoopReport, ModelFaultKind, PrLocks,
    Push, Stop,
};
use drover_classify::FinalState;
use drover_facts::{PrFacts, PrNumber, Sha, SystemClock};
use drover_fake_github::{Conclusion, FakeGitHub};
use drover_forge::GitHub;
use drover_gate::{Gate, GateOptions};
use drover_respond::Responder;
use drover_shepherd::{Lanes, MergeOptions, Shepherd};
use drover_testkit::Sandbox;
use drover_watch::Meter;
use drover_watch::reviewers::Quotas;

use crate::fixers::failing;
use crate::forges::{REPO, connection};

/// A fixer whose every round is this function.
struct Scripted<F>(F);

impl<F: Fn(&Brief) -> Attempt + Sync> Fixer for Scripted<F> {
    fn fix(&self, _: &PrFacts, brief: &Brief) -> Attempt {
        self.0(brief)
    }

    fn push(&self, _: &PrFacts, _: &Sha, _: &Sha) -> Result<Push, Stop> {
        Ok(Push::NotHere)
    }

    fn clear(&self, _: PrNumber) {}
}

/// Runs the loop on three red pull requests.
fn run(options: LoopOptions, round: impl Fn(&Brief) -> Attempt + Sync) -> Vec<LoopReport> {
    let (fake, sandbox) = (FakeGitHub::start().unwrap(), Sandbox::new());
    fake.edit(|world| {
        for number in 1..=3 {
            world
                .repo(REPO)
                .open_pr(number, &format!("b{number}"))
                .check("ci", Conclusion::Failure);
        }
    });
    let forge = GitHub::new(connection(fake.url(), fake.token()), REPO.parse().unwrap());
    let gate = &Gate::new(&forge, &SystemClock, GateOptions::default());
    let autopilot = Autopilot {
        gate,
        shepherd: &Shepherd::new(gate, Lanes::default(), MergeOptions::default()),
        responder: &Responder::new(&forge, &SystemClock, sandbox.path()),
        fixer: Some(&Scripted(round)),
        locks: PrLocks::default(),
        quotas: Quotas::in_folder(sandbox.path()),
        walkthrough: None,
        merge_ledger: None,
        train: None,
        tear_down: &|_| None,
        ended: &|_| (),
        progress: &|_, _| {},
        options,
    };
    autopilot.run(&[1, 2, 3].map(PrNumber), Meter::default()).unwrap()
}

#[test]
fn a_panic_in_a_round_ends_that_pull_request_with_a_report_and_frees_the_slot() {
    let reports = run(LoopOptions::default(), |brief| {
        assert_ne!(brief.number, PrNumber(1), "a bug");
        Err(Stop::new(Guard::BadLedger, "it wrote none")).into()
    });
    let stops: Vec<_> = reports.into_iter().map(|report| report.summary.stop.unwrap()).collect();
    assert!(stops[0].detail.contains("panicked"), "{stops:?}");
    let guards: Vec<_> = stops.iter().map(|stop| stop.guard).collect();
    assert_eq!(guards, [Guard::FixerFailed, Guard::BadLedger, Guard::BadLedger]);
}

fn gives_up(cost_usd: Option<f64>) -> Attempt {
    Attempt { cost_usd, ..Err(Stop::new(Guard::FixerFailed, "too hard")).into() }
}

#[test]
fn a_model_that_does_not_answer_is_tried_once_for_the_fleet_and_uses_up_no_round() {
    for (kind, once, state, words) in [
        (ModelFaultKind::NoLogin, false, FinalState::ExternalGateFailing, "Log the fixer"),
        (ModelFaultKind::NoCredit, false, FinalState::ExternalGateFailing, "Add credit"),
        (ModelFaultKind::UsageLimit, true, FinalState::WaitingOnChecksOrReview, "usage limit"),
        (ModelFaultKind::Outage, true, FinalState::WaitingOnChecksOrReview, "unavailable"),
    ] {
        let calls = Mutex::new(0);
        let reports = run(LoopOptions { once, ..Default::default() }, |_| {
            *calls.lock().unwrap() += 1;
            failing(kind)
        });
        assert_eq!(calls.into_inner().unwrap(), 1);
        for LoopReport { readiness, summary, .. } in reports {
            assert_eq!((readiness.state, summary.rounds), (state, 0));
            assert!(readiness.next.contains(words) && summary.stop.is_none(), "{}", readiness.next);
        }
    }
}

#[test]
fn once_the_model_is_back_each_gets_its_first_round() {
    let rounds = Mutex::new(Vec::new());
    run(LoopOptions { interval: Duration::from_millis(10), ..Default::default() }, |brief| {
        let mut rounds = rounds.lock().unwrap();
        rounds.push(brief.round);
        if rounds.len() <= 2 { failing(ModelFaultKind::Outage) } else { gives_up(None) }
    });
    assert_eq!(rounds.into_inner().unwrap(), [1; 5]);
}

#[test]
fn no_round_begins_once_the_budget_is_spent() {
    let (budget_usd, left) = ("$3".parse().ok(), Mutex::new(Vec::new()));
    let reports = run(LoopOptions { budget_usd, ..Default::default() }, |brief| {
        left.lock().unwrap().push(brief.budget_usd);
        gives_up(Some(2.0))
    });
    assert_eq!(left.into_inner().unwrap(), [Some(3.0), Some(1.0)]);
    let spent = reports[0].summary.spending[0];
    assert!(spent.cost_usd == Some(2.0) && spent.seconds.is_some());
    let last = &reports[2].summary;
    assert_eq!((last.stop.as_ref().unwrap().guard, last.rounds), (Guard::BudgetSpent, 0));
}

#[test]
fn rounds_side_by_side_share_the_budget_and_one_that_uses_up_its_share_says_so() {
    let (budget_usd, given) = ("3".parse().ok(), Mutex::new(Vec::new()));
    let reports = run(LoopOptions { budget_usd, jobs: 5, ..Default::default() }, |brief| {
        given.lock().unwrap().push(brief.budget_usd);
        gives_up(brief.budget_usd)
    });
    assert_eq!(given.into_inner().unwrap(), [Some(1.0); 3]);
    assert!(reports.into_iter().all(|it| it.summary.stop.unwrap().guard == Guard::BudgetSpent));
}
