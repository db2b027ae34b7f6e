//! `pr-stack`, and `pr-merge` on stacks.

use drover_fake_github::Conclusion::{Failure, Success};
use drover_fake_github::{Fault, PrState, When};
use serde_json::json;

use crate::merge::{WATCH, expect, writes};
use crate::stage::{REPO, Stage, json};

/// Green pull requests 1, 2 and 3, each on the one before.
fn chain() -> Stage {
    let stage = Stage::new();
    stage.repo(|repo| {
        for (number, head, base) in [(1, "low", "main"), (2, "mid", "low"), (3, "top", "mid")] {
            repo.open_pr_onto(number, head, base).check("build", Success);
        }
        repo.ci(2, &[("build", Success)]).background_delay = 0;
    });
    stage
}

fn native() -> Stage {
    let stage = chain();
    stage.repo(|repo| _ = repo.stack(&[1, 2, 3]));
    stage
}

fn all_landed_on_main(stage: &Stage) -> bool {
    stage.repo(|repo| {
        repo.pulls.values().all(|pull| pull.state == PrState::Merged && pull.base_branch == "main")
    })
}

#[test]
fn a_middle_layer_sees_the_whole_stack_native_or_chained() {
    for (stage, stack_number) in [(chain(), None), (native(), Some(9001))] {
        let run = stage.run("pr-stack 2");
        let entry = |number, head| json!({"number": number, "position": number, "state": "open", "merged": false, "head_ref": head});
        let expected = json!({
            "repo": REPO, "available": true, "pr": 2, "in_stack": true,
            "stack_number": stack_number, "size": 3, "base_ref": "main", "position": 2,
            "entries": [entry(1, "low"), entry(2, "mid"), entry(3, "top")],
            "lower_open": [1], "lower_closed_unmerged": [], "truncated": false,
        });
        assert_eq!((run.code, json(&run)), (0, expected));
        assert_eq!(json(&stage.run("pr-stack 1"))["lower_open"], json!([]));

        stage.repo(|repo| _ = repo.pr(1).close());
        assert_eq!(json(&stage.run("pr-stack 3"))["lower_closed_unmerged"], json!([1]));
        expect(&stage, "3", 24, "#1, which was closed");
    }
}

#[test]
fn where_a_chain_forks_layers_share_a_position() {
    let stage = chain();
    stage.repo(|repo| _ = repo.open_pr_onto(4, "side", "low"));
    let answer = json(&stage.run("pr-stack 1"));
    let entries = answer["entries"].as_array().unwrap().iter();
    let places: Vec<_> = entries.map(|it| format!("{}@{}", it["number"], it["position"])).collect();
    assert_eq!(places, ["1@1", "2@2", "4@2", "3@3"]);
}

#[test]
fn a_lone_pull_request_exits_10_or_11_without_native_stacks() {
    let stage = Stage::green();
    for (available, code) in [(true, 10), (false, 11)] {
        stage.repo(|repo| repo.stacks_enabled = available);
        let run = stage.run("pr-stack 38");
        let expected = json!({"repo": REPO, "available": available, "pr": 38, "in_stack": false});
        assert_eq!((run.code, json(&run)), (code, expected));
    }
}

#[test]
fn a_protected_branch_is_nobodys_layer() {
    let stage = chain();
    stage.repo(|repo| _ = repo.protect("low"));
    assert_eq!(stage.run("pr-stack 1").code, 10);
    assert_eq!(json(&stage.run("pr-stack 2"))["base_ref"], "low");
}

#[test]
fn an_inconclusive_probe_is_never_read_as_not_stacked() {
    let stage = Stage::green();
    stage.github.fault(When::rest().always(), Fault::RateLimited(3600));
    assert_eq!(stage.run("pr-stack 38").code, 1);
    stage.github.clear_faults();
    stage.github.edit(|world| world.forbid("PullRequest.stack"));
    assert_eq!(stage.run("pr-stack 38").code, 1);
    expect(&stage, "38", 26, "the stack could not be read");
    assert!(writes(&stage).is_empty());
}

#[test]
fn a_chain_named_in_any_order_lands_bottom_first() {
    let stage = chain();
    expect(&stage, &format!("3 1 2 {WATCH}"), 0, "#3 merged");
    let mut merges = writes(&stage);
    merges.retain(|write| write.ends_with("merge"));
    assert_eq!(merges, ["1/merge", "2/merge", "3/merge"]);
    assert!(all_landed_on_main(&stage));
}

#[test]
fn a_native_stack_lands_layer_by_layer_through_merge_async() {
    let stage = native();
    stage.repo(|repo| repo.background_delay = 1);
    expect(&stage, &format!("3 1 2 {WATCH}"), 0, "#3 merged");
    let mut merges = writes(&stage);
    merges.retain(|write| write != "updateRefs");
    assert_eq!(merges, ["1/merge-async", "2/merge-async", "3/merge-async"]);
    assert!(all_landed_on_main(&stage));
}

#[test]
fn a_native_merge_that_is_accepted_and_then_fails_is_reported_as_failed() {
    let stage = native();
    stage.repo(|repo| repo.merge_refusals.push_back("Repository rule violations found".into()));
    expect(&stage, "1", 26, "Repository rule violations found");
    assert_eq!(stage.github.writes()[0].status, Some(202));
}

#[test]
fn a_native_merge_is_pinned_too() {
    let stage = native();
    stage.repo(|repo| repo.ci = None);
    stage.github.before(When::write(), |world| _ = world.repo(REPO).pr(1).push());
    expect(&stage, "1", 21, "no-checks");
    assert_eq!(stage.repo(|repo| repo.pr(1).state), PrState::Open);
}

#[test]
fn a_native_stack_under_a_queue_is_refused() {
    let stage = native();
    stage.repo(|repo| _ = repo.merge_queue("main"));
    expect(&stage, "1", 24, "the base has a merge queue");
    assert!(writes(&stage).is_empty());
}

#[test]
fn a_watch_ends_when_the_bottom_layer_is_red() {
    let stage = chain();
    stage.repo(|repo| _ = repo.pr(1).check("lint", Failure));
    expect(&stage, "1 2 3 --watch 1h", 20, "#3 lower-open");
    assert!(writes(&stage).is_empty());
}

#[test]
fn the_child_of_a_merged_parent_is_retargeted_and_never_merged_into_the_dead_branch() {
    let stage = chain();
    stage.repo(|repo| _ = repo.pr(1).merge());
    expect(&stage, "2", 11, "#2 updated");
    assert_eq!(writes(&stage), ["2", "2/update-branch"]);
    assert_eq!(stage.repo(|repo| repo.pr(2).base_branch.clone()), "main");
}

#[test]
fn a_child_stays_on_a_branch_that_has_moved_on_since_it_was_merged() {
    let stage = chain();
    stage.repo(|repo| _ = repo.pr(1).merge().repo().commit("low"));
    expect(&stage, "2", 24, "low has moved on since #1 merged it");
    assert!(writes(&stage).is_empty());
}
