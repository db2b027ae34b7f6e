//! What happens to branches and worktrees after the merge.

use drover_fake_github::Conclusion::Success;
use drover_fake_github::{Fault, PrState, When};
use drover_testkit::{GitRepo, Run};

use super::{Arrange, expect, writes};
use crate::stage::{PR, REPO, Stage};

fn has_branch(stage: &Stage, name: &str) -> bool {
    stage.repo(|repo| repo.branches.contains_key(name))
}

/// A clone, and a worktree that holds the head of [`PR`].
fn checkout(stage: &Stage) -> (GitRepo, GitRepo) {
    let origin = GitRepo::bare(&stage.sandbox, "origin");
    let clone = GitRepo::clone_of(&stage.sandbox, &origin.url(), "clone");
    clone.commit("README", "hello");
    clone.push();
    let worktree = clone.worktree("feature", "feature");
    worktree.commit("feature", "feature");
    worktree.push();
    stage.pr(|pr| _ = pr.set_head(&worktree.head()));
    (clone, worktree)
}

fn merge_in(stage: &Stage, clone: &GitRepo, flags: &str) -> Run {
    let run = Run::of(stage.command(&format!("pr-merge 38 {flags}")).current_dir(clone.path()));
    run.success();
    run
}

#[test]
fn children_are_retargeted_before_the_branch_goes() {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.open_pr_onto(39, "upper", "feature"));
    expect(&stage, "38", 0, "retargeted #39 to main; deleted the branch feature");
    assert_eq!(writes(&stage), ["38/merge", "39", "updateRefs"]);
    assert_eq!(stage.repo(|repo| repo.pr(39).state), PrState::Open);
}

#[test]
fn a_child_that_cannot_be_retargeted_keeps_the_branch() {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.open_pr_onto(39, "upper", "feature"));
    stage.github.fault(When::write().after(1), Fault::message(422, "Validation Failed"));
    expect(&stage, "38", 0, "kept the branch feature: #39 still merges into it");
    assert!(has_branch(&stage, "feature"));
}

#[test]
fn a_default_protected_kept_or_forks_branch_is_never_deleted() {
    let cases: [(&str, Arrange); 5] = [
        ("38 --keep-branch", |_| ()),
        ("38", |it| it.repo(|repo| _ = repo.protect("feature"))),
        ("39", |it| {
            it.repo(|repo| _ = repo.open_fork_pr(39, "sam", "main").check("build", Success))
        }),
        ("39", |it| {
            it.repo(|repo| _ = repo.open_fork_pr(39, "sam", "feature").check("build", Success))
        }),
        ("39", |it| {
            it.repo(|repo| {
                repo.branch("release");
                repo.open_pr_onto(39, "main", "release").check("build", Success);
            });
        }),
    ];
    for (line, arrange) in cases {
        let stage = Stage::green();
        arrange(&stage);
        expect(&stage, line, 0, "merged");
        assert_eq!(writes(&stage), [format!("{}/merge", &line[..2])]);
    }
}

#[test]
fn a_push_just_before_the_deletion_keeps_the_branch() {
    let stage = Stage::green();
    let push = |world: &mut drover_fake_github::World| _ = world.repo(REPO).commit("feature");
    stage.github.before(When::write().after(1), push);
    expect(&stage, "38", 0, "kept the branch feature");
    expect(&stage, "38", 0, "it has commits that were not merged");
    assert!(has_branch(&stage, "feature"));
}

#[test]
fn a_failed_clean_up_does_not_hide_the_merge_and_the_next_call_finishes_it() {
    let stage = Stage::green();
    stage.github.fault(When::write().after(1).always(), Fault::Saml);
    let shown = expect(&stage, "38 --worktree elsewhere", 0, "kept the branch feature");
    assert!(shown.contains("kept the worktree elsewhere"), "{shown}");
    stage.github.clear_faults();
    expect(&stage, "38", 0, "already merged; deleted the branch feature");
}

#[test]
fn the_worktree_goes_with_its_branch_but_not_in_a_dry_run_or_while_dirty() {
    let stage = Stage::green();
    let (clone, worktree) = checkout(&stage);
    let notes = worktree.write("notes", "unsaved");
    assert!(merge_in(&stage, &clone, "--worktree ../feature").stderr.contains("dirty"));
    std::fs::remove_file(notes).unwrap();
    let foreseen = merge_in(&stage, &clone, "--worktree ../feature --dry-run").stderr;
    assert!(foreseen.contains("would remove"), "{foreseen}");
    assert!(worktree.path().exists());

    merge_in(&stage, &clone, "--worktree ../feature");
    assert!(!worktree.path().exists());
    assert_eq!(clone.git(&["branch", "--format=%(refname:short)"]), "main");
}

#[test]
fn merging_a_forks_main_leaves_the_local_main() {
    let stage = Stage::green();
    let (clone, _) = checkout(&stage);
    stage.repo(|repo| {
        repo.pulls.remove(&PR);
        repo.open_fork_pr(PR, "sam", "main").set_head(&clone.head()).check("build", Success);
    });
    merge_in(&stage, &clone, "");
    assert_eq!(clone.git(&["branch", "--format=%(refname:short)"]), "feature\nmain");
}
