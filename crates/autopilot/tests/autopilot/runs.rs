//! Whole runs against the fake GitHub, with a fixer in this process.

use drover_autopilot::{
    Attempt, Autopilot, Brief, Fixer, Guard, LoopOptions, LoopReport, PrLocks, Push, Stop,
};
use drover_facts::{PrFacts, PrNumber, Sha, SystemClock};
use drover_fake_github::{Conclusion, FakeGitHub};
use drover_forge::GitHub;
use drover_gate::{Gate, GateOptions};
use drover_respond::Responder;
use drover_shepherd::{Lanes, MergeOptions, Shepherd};
use drover_testkit::Sandbox;
use drover_watch::Meter;
use drover_watch::reviewers::Quotas;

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
        tear_down: &|_| None,
        progress: &|_, _| {},
        options,
    };
    autopilot.run(&[1, 2, 3].map(PrNumber), Meter::default()).unwrap()
}

#[test]
fn a_panic_in_a_round_ends_that_pull_request_with_a_report_and_frees_the_slot() {
    let reports = run(LoopOptions::default(), |brief| {
        assert_ne!(brief.number, PrNumber(1), "a bug");
        Err(Stop::new(Guard::EmptyCommit, "nothing to change")).into()
    });
    let stops: Vec<_> = reports.into_iter().map(|report| report.summary.stop.unwrap()).collect();
    assert!(stops[0].detail.contains("panicked"), "{stops:?}");
    let guards: Vec<_> = stops.iter().map(|stop| stop.guard).collect();
    assert_eq!(guards, [Guard::FixerFailed, Guard::EmptyCommit, Guard::EmptyCommit]);
}
