//! `pr-watch --monitor`, across restarts.

use drover_fake_github::Conclusion::{Failure, Success};
use drover_fake_github::{Fault, When};
use drover_testkit::eventually;
use serde_json::Value;

use crate::stage::{Stage, json};
use crate::watch::{QUICKLY, at_tick};

/// One look by a new process: its exit code and its answer.
fn look(stage: &Stage, flags: &str) -> (i32, Value) {
    let run = stage.run(&format!("pr-watch --monitor m --timeout 0 {flags}"));
    (run.code, json(&run))
}

fn ack(wake: &Value) -> String {
    format!("--ack {}", wake["wake_id"].as_str().unwrap())
}

#[test]
fn a_wake_is_repeated_until_it_is_acknowledged_and_then_never() {
    let stage = Stage::green();
    at_tick(&stage, 2, |pr| _ = pr.check("build", Failure));
    let wake = json(&stage.run(&format!("pr-watch 38 --monitor m {QUICKLY}")));
    assert_eq!(wake["action"], "wake-state-change");
    assert_eq!(wake["state_delta"]["changes"][1]["path"], "/38/checks/build");

    stage.pr(|pr| _ = pr.check("build", Success));
    let (code, again) = look(&stage, "feature");
    assert_eq!((code, again["action"].as_str()), (0, Some("redeliver-pending-wake")));
    assert_eq!(
        [&again["wake_id"], &again["state_delta"]],
        [&wake["wake_id"], &wake["state_delta"]]
    );

    let (_, next) = look(&stage, &format!("38 {}", ack(&wake)));
    assert_eq!(next["state_delta"]["changes"][1]["current"], "passed");
    assert_eq!(look(&stage, &format!("38 {}", ack(&wake))).1["wake_id"], next["wake_id"]);
    for _ in 0..2 {
        let (code, quiet) = look(&stage, &format!("38 {}", ack(&next)));
        assert_eq!((code, quiet["action"].as_str()), (124, Some("suppress-unchanged")));
    }
}

#[test]
fn a_killed_monitor_of_every_pull_request_wakes_once_for_what_it_missed() {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.ruleset("other"));
    stage.repo(|repo| _ = repo.open_pr_onto(39, "second", "other").check("build", Success));
    let mut running = stage.command("pr-watch --monitor m").spawn().unwrap();
    let stored = stage.sandbox.path().join(".sdlc/monitors/m.json");
    eventually("the baseline is stored", || stored.exists());
    let rival = stage.run("pr-watch --monitor m --timeout 0");
    running.kill().unwrap();
    running.wait().unwrap();
    assert!(rival.code == 1 && rival.stderr.contains("another process"), "{rival:?}");

    stage.pr(|pr| _ = pr.merge());
    let (_, wake) = look(&stage, "");
    let prs = wake["prs"].as_array().unwrap();
    assert_eq!((prs.len(), prs[0]["state"].as_str()), (1, Some("merged")), "{wake}");
    assert_eq!(look(&stage, &ack(&wake)).1["action"], "suppress-unchanged");
}

#[test]
fn a_ceiling_stores_a_handoff_that_a_restart_reloads() {
    let stage = Stage::green();
    let flags = "38 --monitor m --max-unchanged-runs 3 --resume-instruction ask-dana";
    let run = stage.run(&format!("pr-watch {flags} {QUICKLY}"));
    let handoff = json(&run)["handoff"].take();
    assert_eq!((run.code, handoff["reason"].as_str()), (124, Some("unchanged-runs-ceiling")));
    assert_eq!(handoff["resume_instruction"], "ask-dana");

    stage.pr(|pr| _ = pr.comment("alice", "Hello?"));
    assert_eq!(look(&stage, "38 --resume-instruction other").1["handoff"], handoff);
    assert_eq!(look(&stage, "38 --resume").1["action"], "wake-state-change");
}

#[test]
fn a_merge_is_the_last_wake() {
    let stage = Stage::green();
    look(&stage, "38");
    stage.pr(|pr| _ = pr.merge());
    let (code, end) = look(&stage, "38");
    assert_eq!((code, end["action"].as_str()), (0, Some("stop-dependency-terminal")));
    assert_eq!(look(&stage, &format!("38 {}", ack(&end))).1["action"], "already-stopped");
}

#[test]
fn it_is_paused_and_stopped_while_the_forge_is_down() {
    let stage = Stage::green();
    look(&stage, "38");
    stage.github.fault(When::any().always(), Fault::BadGateway);
    assert_eq!(look(&stage, "38 --pause Merge?").1["handoff"]["question"], "Merge?");
    assert_eq!(look(&stage, "38 --stop").1["action"], "stop-task-terminal");
}

#[test]
fn misuse_and_damage_are_refused_by_name() {
    let stage = Stage::green();
    look(&stage, "38");
    stage.sandbox.write(".sdlc/monitors/torn.json", "{\"version\": 1, \"moni");
    let cases = [
        ("38 --monitor m --ack 123", 1, "invalid-wake-acknowledgement"),
        ("39 --monitor m", 1, "monitor-configuration-drift"),
        ("38 --monitor torn", 1, "corrupt-persisted-state"),
        ("38 --monitor ../m", 2, "letters, digits"),
        ("38 --ack 123", 2, "--monitor"),
    ];
    for (arguments, code, words) in cases {
        let run = stage.run(&format!("pr-watch {arguments}"));
        assert!(run.code == code && run.stderr.contains(words), "{run:?}");
    }
    assert_eq!(look(&stage, "38").1["action"], "suppress-unchanged");
}
