//! `pr-classify` against a forge.

mod access;
mod gitea;
mod reports;

use drover_fake_github::{Conclusion, ReviewState, ago};
use drover_testkit::{GitRepo, Run};

use crate::stage::{PR, Stage, json};
use crate::states::{NOT_READY, READY, add_jobs, policy};

pub(crate) const PASSING: &str = r#"CLEAN reason="checks passing; awaiting review""#;

#[track_caller]
pub(crate) fn verdict(stage: &Stage) -> String {
    stage.run("pr-classify 38").success()
}

#[test]
fn a_typical_pull_request_costs_one_request_and_at_most_three_points() {
    let stage = Stage::new();
    stage.repo(|repo| _ = repo.typical_pr(PR));
    let line = verdict(&stage);
    assert!(line.starts_with("NEEDS-RESPONSE") && line.ends_with(" 22 new comments\""), "{line}");
    assert_eq!(stage.github.request_count(), 1);
    assert!(stage.github.points() <= 3, "{} points", stage.github.points());
    assert_eq!(verdict(&stage), PASSING);
    assert!(stage.github.writes().is_empty());
}

#[test]
fn a_failure_among_260_checks_is_seen() {
    let stage = Stage::green();
    stage.pr(|pr| {
        add_jobs(pr, 259);
        pr.check("job-250", Conclusion::Failure);
    });
    assert_eq!(verdict(&stage), r#"CI-FAILED reason="job-250""#);
    assert_eq!(stage.github.request_count(), 3);
}

#[test]
fn a_reply_at_place_131_is_seen_and_its_empty_review_is_not_a_second_comment() {
    let stage = Stage::green();
    stage.pr(|pr| {
        pr.thread("alice", "src/lib.rs", 7, "Why?");
        (2..=130).for_each(|_| _ = pr.reply(0, "alice", "And?"));
    });
    assert_eq!(verdict(&stage), r#"NEEDS-RESPONSE reason="alice, 130 new comments""#);

    stage.pr(|pr| _ = pr.reply(0, "bob", "The last word."));
    let answer = json(&stage.run("pr-classify 38 --json"));
    assert_eq!(answer["reason"], "bob, 1 new comment");
    let reply = &answer["new_activity"][0];
    assert_eq!((&reply["body"], &reply["line"]), (&"The last word.".into(), &7.into()));
}

#[test]
fn a_comment_drafted_before_the_last_look_is_reported_when_it_is_sent() {
    let stage = Stage::green();
    stage.pr(|pr| {
        pr.at(ago(600)).draft_review("alice");
        pr.at(ago(600)).thread("alice", "src/lib.rs", 1, "Why?");
        pr.comment("bob", "Hello.");
    });
    assert_eq!(verdict(&stage), r#"NEEDS-RESPONSE reason="bob, 1 new comment""#);
    stage.pr(|pr| _ = pr.review("alice", ReviewState::Commented, ""));
    assert_eq!(verdict(&stage), r#"NEEDS-RESPONSE reason="alice, 1 new comment""#);
}

#[test]
fn a_billing_block_hides_neither_feedback_nor_a_real_failure() {
    let stage = Stage::green();
    stage.pr(|pr| {
        pr.check("test", Conclusion::Failure).billing_blocked();
        pr.comment("alice", "Hello.");
    });
    assert!(verdict(&stage).starts_with("NEEDS-RESPONSE"));
    assert_eq!(
        verdict(&stage),
        r#"CI-BLOCKED reason="test: check(s) never started — account/billing issue, not code""#
    );
    stage.pr(|pr| _ = pr.check("lint", Conclusion::Failure));
    assert_eq!(verdict(&stage), r#"CI-FAILED reason="lint""#);
}

#[test]
fn a_check_that_the_base_waives_does_not_fail_the_verdict() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.check("flaky", Conclusion::Failure));
    policy(&stage, "drover: {checks: {ignore: [flaky]}}");
    assert_eq!((&*verdict(&stage), stage.github.request_count()), (PASSING, 1));
}

#[test]
fn behind_is_counted_in_the_clone_and_is_unknown_in_a_shallow_one() {
    let stage = Stage::green();
    let origin = GitRepo::init(&stage.sandbox, "origin");
    origin.commit("README", "hello");
    origin.branch("feature");
    origin.commit("feature.txt", "new");
    origin.switch("main");
    (1..=2).for_each(|text| _ = origin.commit("README", text.to_string()));
    stage.repo(|repo| (0..5).for_each(|_| _ = repo.commit("main")));

    let verdict_in = |name, options: &[&str]| {
        let clone = GitRepo::clone_with(&stage.sandbox, &origin.url(), name, options);
        Run::of(stage.command("pr-classify 38").current_dir(clone.path())).success()
    };
    assert_eq!(verdict_in("whole", &[]), r#"BEHIND reason="2 commits behind main""#);
    assert_eq!(verdict_in("shallow", &["--depth=1", "--no-single-branch"]), PASSING);
}

#[test]
fn two_repositories_keep_their_cursors_apart() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.comment("alice", "Here."));
    stage.github.edit(|world| _ = world.repo("acme/gadgets").open_pr(PR, "x").comment("bob", "Hi"));
    for expected in ["NEEDS-RESPONSE", "CLEAN"] {
        assert!(verdict(&stage).starts_with(expected));
        assert!(stage.run("pr-classify 38 -R acme/gadgets").success().starts_with(expected));
    }
    let state = stage.sandbox.path().join(".sdlc");
    assert!(state.join("repos/github.com/acme/gadgets/pr-cursors/38.json").exists());
}

#[test]
fn a_dump_of_any_state_leaves_the_cursor_alone_and_replays_to_the_same_line() {
    for state in NOT_READY.iter().chain(READY).filter(|state| state.is_quick()) {
        let stage = state.stage();
        stage.sandbox.write("dump.json", stage.run("pr-classify 38 --dump-state").success());
        assert!(!stage.sandbox.path().join(".sdlc").exists());
        let live = verdict(&stage);

        stage.github.clear_log();
        let replay = stage.run("pr-classify 38 --mock-state dump.json --cursor-dir elsewhere");
        assert_eq!(replay.success().replace(" (mock)", ""), live, "{}", state.name);
        assert_eq!(stage.github.request_count(), 0);
    }
}
