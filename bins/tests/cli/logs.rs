//! `pr-logs` against the fake GitHub.

use drover_fake_github::Conclusion::{Cancelled, Failure, StartupFailure, Success};
use drover_fake_github::{Fault, Log, StatusState, TokenKind, When};
use serde_json::json;

use crate::stage::{Stage, json};

const LOG: &str = "\u{feff}2099-03-01T09:30:00.0000000Z ##[group]Run cargo test
2099-03-01T09:30:00.0000000Z ##[endgroup]
2099-03-01T09:30:01.0000000Z \x1b[31merror\x1b[0m: no such target
2099-03-01T09:30:01.0000000Z ##[error]Process completed with exit code 101.
2099-03-01T09:30:02.0000000Z Post job cleanup.
2099-03-01T09:30:02.0000000Z git version 2.47.0
";

fn red() -> Stage {
    let stage = Stage::green();
    stage.pr(|pr| {
        _ = pr.check("test", Failure).step("Set up", Success).step("Test", Failure).log(LOG)
    });
    stage
}

fn fail_again(stage: &Stage) {
    stage.pr(|pr| _ = pr.check("test", Failure));
}

#[test]
fn a_failed_job_shows_its_step_and_cause_and_the_token_stays_on_the_api() {
    let stage = red();
    let shown = stage.run("pr-logs 38").success();
    let lines: Vec<_> = shown.lines().filter(|line| !line.starts_with("http")).collect();
    let heading = "== CI / test: failure in step \"Test\"";
    assert_eq!(
        lines,
        [heading, " 3 error: no such target", " 4 Process completed with exit code 101."]
    );
    let tokens: Vec<_> = stage.github.requests().iter().map(|request| request.authorized).collect();
    assert_eq!(tokens, [true, true, true, true, false]);
}

#[test]
fn a_long_log_is_cut_to_the_lines_asked_for() {
    let stage = Stage::green();
    stage.pr(|pr| {
        _ = pr.check("test", Failure).long_log("working", 1 << 20, "fatal: no room\nbye\n")
    });
    let answer = json(&stage.run("pr-logs 38 --lines 1 --json"));
    assert_eq!(
        answer["failures"][0]["lines"],
        json!([{"number": 131_073, "text": "fatal: no room"}])
    );
    assert_eq!(stage.run("pr-logs 38 --lines 0").code, 2);
}

#[test]
fn without_a_log_there_are_annotations_or_a_link_and_victims_come_last() {
    let stage = Stage::green();
    stage.pr(|pr| {
        pr.check("sibling", Cancelled);
        pr.check("old", Failure).annotate_at("src/a.rs", 7, "unused").log = Log::Expired;
        pr.check("unpaid", Failure).billing_blocked();
        pr.status("deploy", StatusState::Failure).describe("no \x1b[2Jquota");
        pr.new_run("Broken").conclude(StartupFailure);
    });
    let shown = stage.run("pr-logs 38").success();
    for wanted in [
        " - src/a.rs:7: unused",
        "recent account payments have failed",
        "== deploy: failure\nhttps://ci.example.com/builds/38\n - no �[2Jquota\nit is an outside check",
        "== Broken: startup_failure",
    ] {
        assert!(shown.contains(wanted), "no `{wanted}` in {shown}");
    }
    assert_eq!(
        shown.lines().rfind(|line| line.starts_with("==")),
        Some("== CI / sibling: cancelled")
    );
}

#[test]
fn a_replaced_or_waived_failure_is_not_red() {
    let stage = red();
    stage.repo(|repo| _ = repo.file("main", "sdlc.yaml", "drover: {checks: {ignore: [lint]}}"));
    stage.pr(|pr| {
        pr.new_run("CI").check("test", Success);
        pr.check("lint", Failure);
    });
    let run = stage.run("pr-logs 38 --rerun");
    assert_eq!((run.code, run.stdout.starts_with("nothing is red on #38")), (10, true), "{run:?}");
    assert!(stage.github.writes().is_empty());
}

#[test]
fn unread_checks_are_not_called_green() {
    let stage = red();
    stage.pr(|pr| pr.check("test", Failure).forbidden = true);
    stage.github.fault(When::rest().always(), Fault::message(403, "Resource not accessible"));
    let run = stage.run("pr-logs 38");
    assert!(run.code == 1 && run.stdout.contains("not every check could be read"), "{run:?}");
}

#[test]
fn a_token_that_cannot_read_checks_still_gets_the_log() {
    let stage = red();
    stage.github.edit(|world| world.viewer().kind = TokenKind::FineGrained);
    let answer = json(&stage.run("pr-logs 38 --json"));
    assert_eq!(answer["failures"].as_array().unwrap().len(), 1);
    assert_eq!(answer["failures"][0]["name"], "test");
    assert_eq!(answer["failures"][0]["lines"][0]["text"], "error: no such target");
}

#[test]
fn one_unreadable_log_does_not_hide_the_others() {
    let stage = red();
    let id = stage.pr(|pr| pr.check("lint", Failure).log("error: hidden").id);
    stage.github.fault(When::containing(&format!("/job-logs/{id}")), Fault::CutOff);
    let run = stage.run("pr-logs 38");
    assert_eq!(run.code, 1, "{run:?}");
    assert!(
        run.stdout.contains("no such target") && run.stdout.contains("could not be read"),
        "{run:?}"
    );
    assert!(!run.stdout.contains("sig="));
}

#[test]
fn a_head_is_re_run_twice_and_a_push_starts_the_count_afresh() {
    let stage = red();
    assert!(
        stage
            .run("pr-logs 38 --rerun --dry-run")
            .success()
            .ends_with("would re-run CI, as attempt 2")
    );
    for attempt in [2, 3] {
        let shown = stage.run("pr-logs 38 --rerun").success();
        assert!(shown.ends_with(&format!("re-running CI, as attempt {attempt}")), "{shown}");
        assert_eq!(stage.run("pr-logs 38 --rerun").code, 10);
        fail_again(&stage);
    }
    let refused = stage.run("pr-logs 38 --rerun");
    assert!(refused.code == 1 && refused.stdout.contains("re-run twice"), "{refused:?}");
    assert_eq!(stage.github.writes().len(), 2);

    stage.pr(|pr| pr.push());
    fail_again(&stage);
    assert_eq!(json(&stage.run("pr-logs 38 --rerun --json"))["reruns"][0]["attempt"], 2);
}

#[test]
fn a_re_run_whose_reply_is_lost_is_read_back_and_not_sent_again() {
    let stage = red();
    stage.github.fault(When::write(), Fault::LostReplyBadGateway);
    assert_eq!(json(&stage.run("pr-logs 38 --rerun --json"))["reruns"][0]["result"], "started");
    assert_eq!(stage.github.writes().len(), 1);
}

#[test]
fn an_unfinished_or_unpaid_run_is_not_re_run() {
    let stage = red();
    stage.pr(|pr| {
        pr.running("slow");
        pr.workflow("Docs").check("docs", Failure).billing_blocked();
    });
    let run = stage.run("pr-logs 38 --rerun");
    assert!(run.code == 1 && run.stdout.contains("CI: it is still running"), "{run:?}");
    assert!(run.stdout.contains("docs: it waits for a person"), "{run:?}");
    assert!(stage.github.writes().is_empty());
}
