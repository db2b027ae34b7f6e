//! Many pull requests in one call.

use drover_fake_github::Conclusion::{Failure, Success};
use drover_fake_github::{Fault, When};

use super::{WATCH, expect, writes};
use crate::stage::{REPO, Stage};

/// Green pull requests from 1 to `count`, all behind `main`, and a CI for their next heads.
fn all_behind(count: u64) -> Stage {
    let stage = Stage::new();
    stage.repo(|repo| {
        for number in 1..=count {
            repo.open_pr(number, &format!("change-{number}")).check("build", Success);
        }
        repo.ci(3, &[("build", Success)]).background_delay = 0;
        repo.commit("main");
    });
    stage
}

fn updates(stage: &Stage) -> Vec<String> {
    writes(stage).into_iter().filter(|write| write.ends_with("update-branch")).collect()
}

/// How many requests read more than one pull request.
fn batch_reads(stage: &Stage) -> usize {
    stage.github.requests().iter().filter(|request| request.name() == "PullRequests").count()
}

#[test]
fn it_prints_a_merge_at_once_and_the_rest_in_the_order_given_and_exits_with_the_gravest() {
    let stage = Stage::green();
    stage.repo(|repo| {
        repo.open_pr(39, "red").check("build", Failure);
        repo.open_pr(40, "slow").running("build");
    });
    let shown = expect(&stage, "40 39 38 38", 20, "checks-failed: build");
    let starts: Vec<_> = shown.lines().map(|line| &line[..7]).collect();
    assert_eq!(starts, ["#38 mer", "#40 wai", "#39 red"]);
    expect(&stage, "99 38", 1, "#38 merged");
}

#[test]
fn the_second_of_two_ready_ones_is_read_again_and_found_behind() {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.open_pr(39, "second").check("build", Success));
    expect(&stage, "38 39", 11, "#39 updated");
    assert_eq!(writes(&stage), ["38/merge", "updateRefs", "39/update-branch"]);
}

#[test]
fn ten_that_are_behind_land_with_ten_updates() {
    let stage = all_behind(10);
    expect(&stage, &format!("1 2 3 4 5 6 7 8 9 10 {WATCH}"), 0, "#10 merged");
    assert_eq!(updates(&stage).len(), 10);
    assert_eq!(batch_reads(&stage), 1);
}

#[test]
fn each_base_has_one_front_which_a_later_call_respects_until_it_fails() {
    let stage = all_behind(2);
    stage.repo(|repo| {
        repo.ci = None;
        repo.branch("release");
        repo.open_pr_onto(3, "fix", "release").check("build", Success);
        repo.commit("release");
    });
    expect(&stage, "1 2 3", 11, "#1 is ahead");
    expect(&stage, "1 2 3", 21, "#1 is ahead");
    assert_eq!(updates(&stage), ["1/update-branch", "3/update-branch"]);
    stage.repo(|repo| _ = repo.pr(1).check("build", Failure));
    expect(&stage, "1 2", 20, "#2 updated");
}

#[test]
fn a_front_that_is_refused_for_now_keeps_its_place() {
    let stage = all_behind(2);
    stage.repo(|repo| _ = repo.base_modified(4));
    expect(&stage, &format!("1 2 {WATCH}"), 0, "#2 merged");
    assert_eq!(updates(&stage), ["1/update-branch", "2/update-branch"]);
}

#[test]
fn the_line_is_not_read_while_its_front_is_tested_and_moves_up_when_that_fails() {
    let stage = all_behind(2);
    stage.repo(|repo| _ = repo.ci(20, &[("build", Failure)]));
    stage.github.before(When::containing("2/update-branch"), |world| {
        world.repo(REPO).ci(0, &[("build", Success)]);
    });
    expect(&stage, &format!("1 2 {WATCH}"), 20, "#2 merged");
    assert_eq!(batch_reads(&stage), 1);
}

#[test]
fn a_front_that_cannot_be_read_for_a_moment_keeps_its_place() {
    let stage = all_behind(2);
    // The first read after the update is its read-back.
    let is_updated = std::cell::Cell::new(false);
    let after_update =
        When::matching(move |it| is_updated.replace(is_updated.get() || it.is_write));
    stage.github.fault(after_update.after(2).times(5), Fault::BadGateway);
    expect(&stage, &format!("1 2 {WATCH}"), 0, "#2 merged");
    assert_eq!(updates(&stage), ["1/update-branch", "2/update-branch"]);
}

#[test]
fn a_watch_that_runs_out_reads_the_line_once_more() {
    let stage = all_behind(2);
    stage.repo(|repo| repo.ci = None);
    stage.github.before(When::containing("1/update-branch"), |world| {
        world.repo(REPO).pr(2).check("build", Failure);
    });
    expect(&stage, "1 2 --watch 8 --interval 100ms", 20, "#2 red");
    assert_eq!(updates(&stage), ["1/update-branch"]);
}
