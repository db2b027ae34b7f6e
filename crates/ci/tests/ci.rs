//! Red checks and re-runs, against the fake GitHub.

#![cfg(test)]

use drover_ci::{RedChecks, RerunResult};
use drover_facts::{PrNumber, SystemClock};
use drover_fake_github::Conclusion::{Cancelled, Failure, Success};
use drover_fake_github::{FakeGitHub, Pr, StatusState};
use drover_forge::{Connection, GitHub, Token};
use drover_gate::{Gate, GateOptions};

const REPO: &str = "acme/widgets";

fn with(policy: &str, change: impl FnOnce(&mut Pr<'_>)) -> FakeGitHub {
    let fake = FakeGitHub::start().unwrap();
    fake.edit(|world| {
        change(&mut world.repo(REPO).file("main", "sdlc.yaml", policy).open_pr(1, "fix"))
    });
    fake
}

fn red(fake: &FakeGitHub, reruns: bool) -> RedChecks {
    let token = Token::new(fake.token()).unwrap();
    let forge =
        GitHub::new(Connection::new(fake.url().parse().unwrap(), token), REPO.parse().unwrap());
    let gate = Gate::new(&forge, &SystemClock, GateOptions::default());
    let mut red = RedChecks::of(&gate, &gate.read(PrNumber(1)).unwrap(), 5, |_| true);
    if reruns {
        red.rerun(&gate, false);
    }
    red
}

#[test]
fn what_the_gate_reads_as_red_is_explained_with_victims_last() {
    let fake = with("drover: {checks: {ignore: [flaky]}}", |pr| {
        pr.check("bench", Cancelled);
        pr.check("build", Success);
        pr.check("flaky", Failure);
        pr.check("test", Failure).log("error: no such target\n");
    });
    let failures = red(&fake, false).failures;
    assert_eq!(failures.iter().map(|it| &it.name).collect::<Vec<_>>(), ["test", "bench"]);
    assert_eq!(failures[0].excerpt(), ["error: no such target"]);
}

#[test]
fn a_head_is_run_again_twice_and_no_more() {
    let fake = with("", |pr| _ = pr.check("test", Failure));
    for expected in [2, 3] {
        let reruns = red(&fake, true).reruns;
        assert!(
            matches!(reruns[0].result, RerunResult::Started { attempt } if attempt == expected)
        );
        fake.edit(|world| _ = world.repo(REPO).pr(1).check("test", Failure));
    }
    assert!(red(&fake, true).reruns[0].was_refused());
    assert_eq!(fake.writes().len(), 2);
}

#[test]
fn an_outside_check_explains_itself_and_is_not_run_again() {
    let fake =
        with("", |pr| _ = pr.status("jenkins", StatusState::Failure).describe("3 tests failed"));
    let red = red(&fake, true);
    assert_eq!(red.failures[0].excerpt(), ["3 tests failed"]);
    assert!(red.reruns[0].was_refused() && fake.writes().is_empty());
}
