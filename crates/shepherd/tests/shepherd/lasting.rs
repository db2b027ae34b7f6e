//! Branches that outlive their pull requests, each beside one that does not.

use drover_facts::MergeMethod;
use drover_fake_github::Conclusion::Success;
use drover_fake_github::MergeMethod::Squash;

use crate::scene::{Arrange, Scene};

/// A branch, how its repository is arranged, the writes for number 9 from it, and words of the answer.
type Row = (&'static str, Arrange, &'static str, &'static str);

const KEPT: &str = "merge 9";
const GONE: &str = "merge 9, delete";

#[rustfmt::skip]
const TABLE: &[Row] = &[
    ("develop", |_| (), KEPT, "by merge; kept the branch develop: its name is in merge.lasting"),
    ("Staging", |_| (), KEPT, "by merge"),
    ("release/2.1", |_| (), KEPT, "by merge"),
    ("integration", |_| (), KEPT, "by merge"),
    ("integration-tests", |_| (), GONE, "by squash"),
    ("4.x", |_| (), KEPT, "by merge"),
    ("dev-tools", |_| (), GONE, "by squash"),
    ("dev/kim/login", |_| (), GONE, "by squash"),
    ("release-notes", |_| (), GONE, "by squash"),
    ("next-steps", |_| (), GONE, "by squash"),
    ("team/core", |it| _ = it.policy("drover: {merge: {lasting: ['team/*']}}"), KEPT, "by merge"),
    ("develop", |it| _ = it.policy("drover: {merge: {lasting: ['team/*']}}"), GONE, "by squash"),
    ("live", |it| _ = it.repo(|it| _ = it.protect("live")), KEPT, "by merge; kept the branch live: it is protected"),
    ("weekly", |it| released_twice(it), KEPT, "by merge; kept the branch weekly: several merged"),
    ("develop", |it| _ = it.policy("drover: {merge: {method: squash}}"), KEPT, "by merge"),
    ("develop", |it| it.options.method = Some(MergeMethod::Squash), KEPT, "by squash"),
    ("develop", |it| _ = it.repo(|it| it.merge_methods = vec![Squash]), "", "allow merge commits, or pass --method"),
    ("develop", |it| _ = it.repo(|it| it.delete_branch_on_merge = true), "", "held: develop must last"),
    ("develop", |it| _ = it.queue().repo(|it| it.delete_branch_on_merge = true), "", "held: develop must last"),
    ("develop", |it| _ = it.repo(|it| { it.protect("develop"); it.delete_branch_on_merge = true }), KEPT, "by merge"),
    ("dev-tools", |it| _ = it.repo(|it| it.delete_branch_on_merge = true), KEPT, "by squash"),
    ("dev-tools", |it| { it.repo(|it| it.delete_branch_on_merge = true); it.options.keep_branch = true }, KEPT, "--keep-branch cannot keep"),
    ("develop", |it| it.options.dry_run = true, "", "would merge into main; would keep the branch develop"),
];

fn released_twice(scene: &Scene) {
    for number in [1, 2] {
        scene.repo(|repo| _ = repo.open_pr(number, "weekly").merge());
    }
}

fn open(scene: &Scene, number: u64, branch: &str, base: &str) {
    scene
        .repo(|repo| _ = repo.open_pr_onto(number, branch, base).check("build", Success))
        .base(number, base);
}

#[test]
fn a_lasting_branch_is_neither_squashed_nor_lost() {
    for (branch, arrange, writes, words) in TABLE {
        let scene = Scene::arranged(0, *arrange);
        open(&scene, 9, branch, "main");
        let story = scene.advance(&[9]);
        assert!(story.all_said().contains(words), "{branch}: {}", story.all_said());
        assert_eq!(story.writes(), *writes, "{branch}: {words}");
    }
}

#[test]
fn a_forks_develop_is_only_a_contributors_branch() {
    let scene = Scene::of(0);
    scene.repo(|repo| _ = repo.open_fork_pr(9, "sam", "develop").check("build", Success));
    assert_eq!(scene.advance(&[9]).ending(), "merged: into main by squash");
}

#[test]
fn work_goes_into_a_lasting_branch_whatever_has_become_of_its_release() {
    let releases: [fn(&Scene); 3] =
        [|_| (), |it| _ = it.merged(1), |it| _ = it.repo(|it| _ = it.pr(1).close())];
    for (release, otherwise) in releases.into_iter().zip(["lower-open", "updated", "stack-stuck"]) {
        for branch in ["develop", "dev-tools"] {
            let scene = Scene::of(0);
            open(&scene, 1, branch, "main");
            open(&scene, 2, "feature", branch);
            release(&scene);
            let ending = scene.advance(&[2]).ending();
            let expected =
                if branch == "develop" { "merged: into develop by squash" } else { otherwise };
            assert!(ending.starts_with(expected), "{branch}: {ending}");
        }
    }
}

#[test]
fn work_into_a_lasting_branch_obeys_that_branchs_policy_and_not_its_releases() {
    let scene = Scene::of(0);
    open(&scene, 1, "develop", "main");
    scene.policy("drover: {merge: {method: merge}}");
    scene.repo(|repo| _ = repo.file("develop", "sdlc.yaml", "drover: {merge: {method: rebase}}"));
    open(&scene, 2, "feature", "develop");
    assert_eq!(scene.advance(&[2]).ending(), "merged: into develop by rebase");
}

#[test]
fn a_release_leaves_the_pull_requests_into_its_branch_where_they_are() {
    let scene = Scene::of(0);
    open(&scene, 1, "develop", "main");
    open(&scene, 2, "feature", "develop");
    assert_eq!(scene.advance(&[1]).writes(), "merge 1");
}

#[test]
fn a_dry_run_names_the_merge_each_retarget_and_the_deletion() {
    let mut scene = Scene::of(3);
    scene.base(2, "b1").base(3, "b1");
    scene.options.dry_run = true;
    let story = scene.advance(&[1]);
    let all = "ready: would squash into main; would retarget #2 to main; would retarget #3 to main; \
               would delete the branch b1";
    assert_eq!([story.all_said(), story.writes()], [all, ""]);
}
