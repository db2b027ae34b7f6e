//! Races, lost replies and refusals.

use drover_fake_github::Conclusion::Success;
use drover_fake_github::{Fault, PrState, When};

use super::{expect, merges, writes};
use crate::stage::{PR, REPO, Stage};

fn statuses(stage: &Stage) -> Vec<Option<u16>> {
    merges(stage).iter().map(|request| request.status).collect()
}

#[test]
fn a_push_between_the_verdict_and_the_merge_is_not_merged() {
    let stage = Stage::green();
    let judged = stage.pr(|pr| pr.head.clone());
    stage.github.before(When::write(), |world| _ = world.repo(REPO).pr(PR).push());
    expect(&stage, "38", 21, "no check has reported");
    assert_eq!(statuses(&stage), [Some(409)]);
    assert!(merges(&stage)[0].body.contains(&judged));
    assert_eq!(stage.pr(|pr| pr.state), PrState::Open);
}

#[test]
fn a_late_push_that_is_green_is_still_not_the_expected_head() {
    let stage = Stage::green();
    let judged = stage.pr(|pr| pr.head.clone());
    stage.github.before(When::write(), |world| {
        let mut pr = world.repo(REPO).pr(PR);
        pr.push();
        pr.check("build", Success);
    });
    expect(&stage, &format!("38 --expected-head {judged}"), 25, "the head is");
    assert_eq!(statuses(&stage), [Some(409)]);
}

#[test]
fn a_thread_opened_while_it_waited_for_the_lane_stops_the_merge() {
    let stage = Stage::green();
    stage.github.before(When::any().after(1), |world| {
        world.repo(REPO).pr(PR).thread("alice", "src/lib.rs", 1, "Wait.");
    });
    expect(&stage, "38", 26, "threads-unresolved");
    assert!(writes(&stage).is_empty());
}

#[test]
fn a_reply_lost_after_the_merge_is_read_back_and_not_sent_again() {
    for fault in [Fault::LostReply, Fault::LostReplyBadGateway, Fault::CutOff] {
        let stage = Stage::green();
        stage.github.fault(When::write(), fault);
        expect(&stage, "38", 0, "into main by squash");
        assert_eq!(merges(&stage).len(), 1);
    }
}

#[test]
fn a_merge_that_never_arrived_is_sent_again() {
    let stage = Stage::green();
    stage.github.fault(When::write(), Fault::BadGateway);
    expect(&stage, "38", 0, "into main by squash");
    assert_eq!(statuses(&stage), [Some(502), Some(200)]);
}

#[test]
fn a_passing_refusal_is_retried_but_not_for_ever() {
    let stage = Stage::green();
    stage.repo(|repo| {
        repo.base_modified(4).merge_refusals.push_back("Merge already in progress".into());
    });
    expect(&stage, "38", 11, "Base branch was modified");
    assert_eq!(merges(&stage).len(), 4);
    expect(&stage, "38", 0, "merged");
}

#[test]
fn a_lasting_refusal_is_sent_once_and_shown_as_plain_text() {
    let stage = Stage::green();
    stage.repo(|repo| repo.merge_refusals.push_back("Commits must\n\u{1b}[2Jbe signed".into()));
    let shown = expect(&stage, "38 --watch 60 --interval 10ms", 26, "be signed");
    assert!(!shown.trim_end().contains(char::is_control), "{shown:?}");
    assert_eq!(statuses(&stage), [Some(405)]);
}

#[test]
fn a_refused_permission_needs_a_person() {
    let stage = Stage::green();
    stage.github.fault(When::write(), Fault::message(403, "Resource not accessible"));
    expect(&stage, "38", 26, "give the token that access");
    assert_eq!(writes(&stage).len(), 1);
}

#[test]
fn a_strict_base_that_moves_under_the_merge_leads_to_an_update() {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.ci(0, &[("build", Success)]).protect("main").strict());
    stage.github.before(When::write(), |world| _ = world.repo(REPO).commit("main"));
    expect(&stage, "38 --watch 60 --interval 10ms", 0, "merged");
    assert_eq!(writes(&stage), ["38/merge", "38/update-branch", "38/merge", "updateRefs"]);
}

#[test]
fn someone_else_merging_first_is_a_success() {
    let stage = Stage::green();
    stage.github.before(When::write(), |world| _ = world.repo(REPO).pr(PR).merge());
    let shown = expect(&stage, "38", 0, "merged");
    assert!(!shown.contains("by squash"), "{shown}");
}

#[test]
fn a_refusal_that_a_fresh_judgement_explains_is_only_a_wait() {
    let stage = Stage::green();
    stage.github.before(When::write(), |world| _ = world.repo(REPO).pr(PR).running("deploy"));
    let refusal = "Required status check \"deploy\" is in progress.";
    stage.repo(|repo| repo.merge_refusals.push_back(refusal.into()));
    expect(&stage, "38", 11, "checks-pending");
    assert_eq!(merges(&stage).len(), 1);
}

#[test]
fn a_push_that_the_forge_records_as_merged_is_not_taken_to_have_landed() {
    let stage = Stage::green();
    let is_sent = std::cell::Cell::new(false);
    let after_the_merge =
        When::matching(move |it| is_sent.replace(is_sent.get() || it.path.ends_with("/merge")));
    stage.github.before(after_the_merge, |world| {
        let repo = world.repo(REPO);
        let late = repo.commit("feature").oid.clone();
        repo.pr(PR).head = late;
    });
    let shown = expect(&stage, "38", 0, "which was pushed meanwhile; kept the branch feature");
    assert_eq!(writes(&stage), ["38/merge"], "{shown}");
}

#[test]
fn a_merge_by_somebody_else_at_another_head_is_not_passed_off_as_the_expected_one() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.merge());
    expect(&stage, "38 --expected-head 1234567", 0, "already merged, but the head is");
}
