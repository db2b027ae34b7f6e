//! Publicly reported faults of pull request automation, each as the verdict that avoids it.

use drover_fake_github::Conclusion::{ActionRequired, Cancelled, Failure, Skipped, Success};
use drover_fake_github::{Fault, ReviewState, When, ago};

use super::{PASSING, verdict};
use crate::stage::Stage;
use crate::states::{add_jobs, fine_grained};

#[test]
fn a_pass_in_one_workflow_does_not_hide_a_failure_of_the_same_name_in_another() {
    let stage = Stage::green();
    stage.pr(|pr| {
        pr.workflow("A").check("test", Failure);
        pr.workflow("B").check("test", Success);
    });
    assert_eq!(verdict(&stage), r#"CI-FAILED reason="test""#);
}

#[test]
fn a_required_check_that_never_reported_is_named_and_is_not_passing() {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.protect("main").require("e2e"));
    let run = stage.run("pr-classify 38");
    assert_eq!(run.success(), r#"CLEAN reason="checks pending; awaiting review""#);
    assert!(run.stderr.contains("required and not reported: e2e"), "{run:?}");
}

#[test]
fn a_run_held_for_approval_is_neither_green_nor_the_codes_fault() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.new_run("Test").conclude(ActionRequired));
    assert_eq!(
        verdict(&stage),
        r#"CI-BLOCKED reason="Test: check(s) never started — a maintainer must approve the run""#
    );
}

#[test]
fn a_page_of_checks_that_cannot_be_read_leaves_them_unknown() {
    let stage = Stage::green();
    stage.pr(|pr| {
        add_jobs(pr, 127);
        pr.check("last", Failure);
    });
    assert_eq!(verdict(&stage), r#"CI-FAILED reason="last""#);

    stage
        .github
        .fault(When::containing("query NextPage").always(), Fault::raw(200, r#"{"data":{}}"#));
    assert_eq!(verdict(&stage), r#"CI-FAILED reason="CI""#, "the run speaks for its unread job");
    stage.pr(|pr| _ = pr.check("last", Success));
    assert_eq!(verdict(&stage), r#"CLEAN reason="checks unknown; awaiting review""#);
}

#[test]
fn a_failure_counts_although_it_skipped_the_only_required_job() {
    let stage = Stage::green();
    stage.pr(|pr| {
        pr.repo().protect("main").require("gate");
        pr.check("test (1)", Failure);
        pr.check("test (2)", Cancelled);
        pr.check("gate", Skipped);
    });
    assert_eq!(verdict(&stage), r#"CI-FAILED reason="test (1)""#);
}

#[test]
fn a_newer_run_replaces_a_failed_one() {
    let stage = Stage::green();
    stage.pr(|pr| {
        pr.check("build", Failure);
        pr.new_run("CI").check("build", Success);
    });
    assert_eq!(verdict(&stage), PASSING);
}

#[test]
fn a_run_that_has_had_no_jobs_for_days_is_named_and_no_longer_waited_for() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.at(ago(3 * 24 * 60 * 60)).new_run("Nightly"));
    let run = stage.run("pr-classify 38");
    assert_eq!(run.success(), r#"CLEAN reason="checks unknown; awaiting review""#);
    assert!(run.stderr.contains("no usable result: Nightly"), "{run:?}");
}

#[test]
fn uncomputed_mergeability_is_read_again_and_said_if_it_stays_so() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.conflict().computing(1));
    assert!(verdict(&stage).starts_with("CONFLICTS"));

    stage.pr(|pr| _ = pr.computing(99));
    let run = stage.run("pr-classify 38");
    assert!(run.stderr.contains("has not yet said whether it conflicts"), "{run:?}");
}

#[test]
fn a_plan_without_rules_has_none_and_any_other_refusal_is_said() {
    let stage = Stage::green();
    stage.repo(|repo| (repo.private, repo.free_plan) = (true, true));
    let run = stage.run("pr-classify 38");
    assert_eq!((&*run.success(), &*run.stderr), (PASSING, ""));

    let stage = Stage::green();
    stage.github.edit(|world| world.forbid("Ref.rules"));
    let run = stage.run("pr-classify 38");
    assert!(run.stderr.contains("the required checks are unknown"), "{run:?}");
}

#[test]
fn refused_checks_are_never_no_checks_and_leave_the_other_verdicts_standing() {
    let stage = Stage::green();
    fine_grained(&stage);
    stage.github.fault(When::rest().always(), Fault::message(403, "Resource not accessible"));
    let run = stage.run("pr-classify 38");
    assert_eq!(run.success(), r#"CLEAN reason="checks unknown; awaiting review""#);
    assert!(run.stderr.contains("give the token that access"), "{run:?}");

    stage.pr(|pr| _ = pr.conflict());
    assert!(verdict(&stage).starts_with("CONFLICTS"));
    stage.pr(|pr| _ = pr.close());
    assert!(verdict(&stage).starts_with("CLOSED"));
}

#[test]
fn a_change_request_outlives_a_comment_and_ends_with_its_authors_approval() {
    let stage = Stage::green();
    stage.pr(|pr| {
        pr.request_changes("alice", "No.");
        pr.review("alice", ReviewState::Commented, "Still thinking.");
    });
    assert_eq!(verdict(&stage), r#"NEEDS-RESPONSE reason="alice, 2 new comments""#);
    assert_eq!(verdict(&stage), r#"NEEDS-RESPONSE reason="alice, changes requested""#);

    stage.pr(|pr| _ = pr.approve("alice"));
    assert_eq!(verdict(&stage), r#"NEEDS-RESPONSE reason="alice, 1 new comment""#);
    assert!(verdict(&stage).starts_with("CLEAN"));
}

/// Edits are news to `pr-watch` and `pr-feedback`; a verdict counts each comment once.
#[test]
fn an_edit_does_not_report_a_comment_again() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.comment("helper[bot]", "Reviewing."));
    assert!(verdict(&stage).starts_with("NEEDS-RESPONSE"));
    stage.pr(|pr| _ = pr.comments[0].edit("Done."));
    assert_eq!(verdict(&stage), PASSING);
}

#[test]
fn the_first_look_reports_feedback_however_old() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.at(ago(90 * 24 * 60 * 60)).thread("alice", "src/lib.rs", 1, "Why?"));
    assert_eq!(verdict(&stage), r#"NEEDS-RESPONSE reason="alice, 1 new comment""#);
}

#[test]
fn deleted_accounts_are_ghosts_and_are_neither_the_author_nor_each_other() {
    let stage = Stage::green();
    stage.sandbox.write("sdlc.yaml", "pr_check: {author_comments: self-notes}");
    stage.pr(|pr| {
        pr.author = "ghost".into();
        pr.request_changes("ghost", "No.");
        pr.approve("ghost");
    });
    assert_eq!(verdict(&stage), r#"NEEDS-RESPONSE reason="ghost, 2 new comments""#);
    assert_eq!(verdict(&stage), r#"NEEDS-RESPONSE reason="ghost, changes requested""#);
}
