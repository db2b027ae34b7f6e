//! Kills, and other loops.

use std::process::Stdio;
use std::sync::mpsc;

use drover_fake_github::{Fault, When};
use drover_testkit::eventually;
use serde_json::json;

use super::*;

/// Runs the loop until `trap` says that the moment has come, and kills it there.
fn kill_at(yard: &Yard, trap: mpsc::Receiver<()>) {
    let mut child = yard.looping("1 --authority auto").stdout(Stdio::null()).spawn().unwrap();
    eventually("the moment to kill", || trap.try_recv().is_ok());
    child.kill().unwrap();
    child.wait().unwrap();
}

/// Makes the first request that `moment` picks hang, and says so.
fn trap(
    yard: &Yard,
    moment: impl Fn(&drover_fake_github::Request) -> bool + Send + 'static,
) -> mpsc::Receiver<()> {
    let (sprung, trap) = mpsc::channel();
    yard.0.github.fault(
        When::matching(move |request| moment(request) && sprung.send(()).is_ok()),
        Fault::Hang,
    );
    trap
}

#[track_caller]
fn assert_ends_as_usual(yard: &Yard) {
    assert_eq!(yard.ends("1 --authority auto", "merged", 0)["report"]["rounds"], 2);
    let (commits, replies) = yard.pr(|pr| (pr.commits.len(), pr.threads[0].comments.len()));
    assert_eq!((commits, replies, yard.comments().len(), yard.calls()), (3, 2, 1, 2));
    assert_eq!(yard.0.origin.git(&["rev-list", "--count", "main"]), "2");
    assert_tidy(&yard.0.clone);
}

#[test]
fn killed_after_any_write_to_the_api_it_ends_the_same_way() {
    let whole = Yard::story();
    assert_ends_as_usual(&whole);
    let writes = whole.0.github.writes().len();
    assert!(writes >= 6);
    for write in 1..=writes {
        let (yard, made) = (Yard::story(), std::sync::atomic::AtomicUsize::new(0));
        let is_past = move |request: &drover_fake_github::Request| {
            made.fetch_add(request.is_write.into(), std::sync::atomic::Ordering::Relaxed) >= write
        };
        kill_at(&yard, trap(&yard, is_past));
        assert_ends_as_usual(&yard);
    }
}

#[test]
fn killed_after_either_push_it_ends_the_same_way_in_another_clone() {
    for pushes in 1..=2 {
        let mut yard = Yard::story();
        let origin = yard.0.origin.clone();
        let has_pushed = move |_: &_| {
            origin.git(&["rev-list", "--count", "main..change-1"]) == (pushes + 1).to_string()
        };
        kill_at(&yard, trap(&yard, has_pushed));
        yard.0.clone = GitRepo::clone_of(&yard.0.sandbox, &yard.0.origin.url(), "elsewhere");
        assert_ends_as_usual(&yard);
    }
}

#[test]
fn a_second_loop_on_this_machine_leaves_the_pull_request_alone() {
    let yard = Yard::new(|pr, _| _ = pr.running("test"));
    let (started, has_seat) = mpsc::channel();
    yard.0.github.before(When::containing("...PullFacts").after(1), move |_| _ = started.send(()));
    let mut first = yard.looping("1").stdout(Stdio::null()).spawn().unwrap();
    eventually("the first loop", || has_seat.try_recv().is_ok());

    yard.stops("1", "another-writer");

    first.kill().unwrap();
    first.wait().unwrap();
    assert!(yard.0.github.writes().is_empty());
}

#[test]
fn of_two_clones_racing_under_coordinate_one_works() {
    let yard = Yard::story();
    let gate = yard.0.sandbox.path().join("go");
    yard.fixer(&format!("until [ -e {} ]; do sleep 0.05; done\n{}", gate.display(), story::FIXER));
    let mut racers = ["left", "right"].map(|name| {
        let clone = GitRepo::clone_of(&yard.0.sandbox, &yard.0.origin.url(), name);
        let mut command = yard.looping("1 --authority auto --coordinate");
        command.current_dir(clone.path()).env("TMPDIR", clone.path().join(".git"));
        command.stdout(Stdio::piped()).spawn().unwrap()
    });
    eventually("one gives way", || {
        racers.iter_mut().any(|racer| racer.try_wait().unwrap().is_some())
    });
    std::fs::write(gate, "").unwrap();

    let mut reports = racers.map(|racer| {
        serde_json::from_slice::<Value>(&racer.wait_with_output().unwrap().stdout).unwrap()["prs"]
            [0]
        .take()
    });
    reports.sort_by_key(|report| report["state"].to_string());
    let [loser, winner] =
        reports.each_ref().map(|it| it["report"]["coordination"].as_str().unwrap());
    assert!(loser.starts_with("coordination: unavailable — "), "{loser}");
    assert!(winner.starts_with("coordination: registered refs/drover/leases/1@"), "{winner}");
    assert_eq!((&reports[1]["state"], yard.calls()), (&json!("merged"), 2));
    assert_eq!(yard.0.origin.git(&["for-each-ref", "refs/drover"]), "");
}

#[test]
fn events_are_emitted_only_under_coordinate() {
    let policy = "drover: {events: {command: [tee, -a, .git/events]}}";
    let yard = Yard::with(&[("sdlc.yaml", policy)], passes);
    yard.pr(|pr| _ = pr.draft());
    let events = yard.0.clone.path().join(".git/events");
    assert_eq!(
        yard.ends("1 --once", "blocked-user-input", 26)["report"]["coordination"],
        json!(null)
    );
    assert!(!events.exists());

    let report = yard.ends("1 --once --coordinate", "blocked-user-input", 26);
    assert_eq!(report["report"]["events"], json!(["event help_requested: sent"]));
    let event: Value = serde_json::from_slice(&std::fs::read(events).unwrap()).unwrap();
    assert_eq!((&event["reason"], &event["target"]), (&json!("blocked-user-input"), &json!("1")));
}

#[test]
fn a_killed_loop_takes_its_fixer_along_and_keeps_what_that_had_written() {
    let yard = Yard::red();
    let mark = |name| yard.0.sandbox.path().join(name);
    let (began, ended) = (mark("began"), mark("ended"));
    yard.fixer(&format!(
        "exec 2>/dev/null; trap \"touch '{}'; exit\" TERM
        read brief; echo half >half.txt; touch '{}'; sleep 60 & wait",
        ended.display(),
        began.display()
    ));
    let mut child = yard.looping("1").spawn().unwrap();
    eventually("the fixer is at work", || began.exists());
    child.kill().unwrap();
    child.wait().unwrap();
    eventually("the fixer is told to end", || ended.exists());

    yard.pr(|pr| _ = pr.close());
    yard.ends("1", "closed", 26);
    let kept = yard.0.clone.git(&["for-each-ref", "--format=%(refname)", "refs/drover/kept"]);
    assert_eq!(yard.0.clone.git(&["show", &format!("{kept}:half.txt")]), "half");
}
