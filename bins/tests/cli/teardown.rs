//! `pr-teardown` on real worktrees.

use drover_fake_github::{Fault, When};
use drover_testkit::{GitRepo, Gitea, Run, Sandbox};
use serde_json::{Value, json};

use crate::stage::{Stage, json, on_gitea};

fn pushed(clone: &GitRepo, name: &str) -> GitRepo {
    let worktree = clone.worktree(name, name);
    worktree.commit(name, name);
    worktree.push();
    worktree
}

fn branches(clone: &GitRepo) -> String {
    clone.git(&["branch", "--format=%(refname:short)"]).replace('\n', " ")
}

/// `name reason` for each thing held.
fn held(run: &Run) -> Vec<String> {
    let describe = |held: &Value| {
        let name = held["name"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{name} {}", held["reason"].as_str().unwrap())
    };
    json(run)["held"].as_array().unwrap().iter().map(describe).collect()
}

/// A clone with a worktree `done`, which the fake has merged.
fn merged_on_github(stage: &Stage) -> (GitRepo, GitRepo) {
    let origin = GitRepo::bare(&stage.sandbox, "origin");
    let clone = GitRepo::clone_of(&stage.sandbox, &origin.url(), "clone");
    clone.commit("README", "hello");
    clone.push();
    let done = pushed(&clone, "done");
    stage.repo(|repo| _ = repo.open_pr(1, "done").set_head(&done.head()).merge());
    (clone, done)
}

fn run_in(stage: &Stage, clone: &GitRepo, line: &str) -> Run {
    Run::of(stage.command(line).current_dir(clone.path()))
}

#[test]
fn on_gitea_a_sweep_removes_the_landed_and_keeps_the_dirty_the_unpushed_and_the_abandoned() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let clone = repo.clone_in(&sandbox);
    let names = ["landed", "dirty", "unpushed", "pushed-late", "abandoned"];
    let [landed, dirty, unpushed, pushed_late, _] = names.map(|name| pushed(&clone, name));
    for name in &names[..4] {
        repo.open_pr(name, "main").merge();
    }
    repo.open_pr("abandoned", "main").edit(json!({"state": "closed"}));
    clone.git(&["push", "origin", ":landed", ":dirty", ":unpushed", ":abandoned"]);
    dirty.write("notes", "unsaved");
    unpushed.commit("more", "more");
    // Gitea goes on showing a kept branch's tip as the merged head.
    pushed_late.commit("more", "more");
    pushed_late.push();

    let run = Run::of(&mut on_gitea(&sandbox, &clone, &gitea.owner, "pr-teardown --sweep --json"));
    run.success();
    let expected =
        ["abandoned unpushed", "dirty dirty", "pushed-late not-landed", "unpushed unpushed"];
    assert_eq!(held(&run), expected);
    assert!(!landed.path().exists());
    assert_eq!(branches(&clone), "abandoned dirty main pushed-late unpushed");
    assert_eq!(clone.head(), repo.tip("main"));
}

#[test]
fn on_gitea_a_child_merged_into_its_parent_goes_only_after_the_parent_lands() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let clone = repo.clone_in(&sandbox);
    pushed(&pushed(&clone, "parent"), "child");
    let parent = repo.open_pr("parent", "main");
    repo.open_pr("child", "parent").merge();
    let sweep =
        || Run::of(&mut on_gitea(&sandbox, &clone, &gitea.owner, "pr-teardown --sweep --json"));
    assert_eq!(held(&sweep()), ["child not-landed", "parent not-landed"]);

    let head = repo.tip("parent");
    let pull_ref = format!("/git/refs/pull/{}/head", parent.number);
    drover_testkit::eventually("the parent shows the child", || {
        repo.get(&pull_ref)[0]["object"]["sha"] == *head
    });
    parent.merge();
    sweep().success();
    assert_eq!(branches(&clone), "main");
}

#[test]
fn on_github_a_dry_run_changes_nothing_and_an_open_base_keeps_its_branch() {
    let stage = Stage::new();
    let (clone, done) = merged_on_github(&stage);
    let plan = run_in(&stage, &clone, "pr-teardown ../done --dry-run").success();
    assert!(plan.contains(&format!(
        "would remove branch done (merged in #1); restore: git branch done {}",
        done.head()
    )));
    assert!(done.path().exists());

    stage.repo(|repo| _ = repo.open_pr_onto(2, "child", "done"));
    let shown = run_in(&stage, &clone, "pr-teardown ../done --sweep").success();
    let footer = "== residual ==\nheld branch done (open-base): an open PR merges into it\nswept 1, held 1, stashes 0";
    assert!(shown.ends_with(footer), "{shown}");
    assert!(stage.github.writes().is_empty());
}

#[test]
fn a_forge_that_cannot_be_asked_holds_the_work() {
    let stage = Stage::new();
    let (clone, _) = merged_on_github(&stage);
    let mut command = stage.command("pr-teardown ../done --json");
    assert_eq!(
        held(&Run::of(command.current_dir(clone.path()).env_remove("GH_TOKEN"))),
        ["done unknown"]
    );
    stage.github.fault(When::any().always(), Fault::Saml);
    assert_eq!(held(&run_in(&stage, &clone, "pr-teardown ../done --json")), ["done unknown"]);
}

#[test]
fn bad_flags_are_refused_before_anything_is_touched() {
    let stage = Stage::new();
    let (clone, done) = merged_on_github(&stage);
    for flags in [
        "",
        "../done --swep",
        "../done --reconcile-only",
        "--sweep --reconcile-only",
        "--sweep --force",
        "../done --repo nonsense",
    ] {
        assert_eq!(run_in(&stage, &clone, &format!("pr-teardown {flags}")).code, 2, "{flags}");
    }
    assert!(done.path().exists());
}

#[test]
fn a_failed_fast_forward_or_no_repository_exits_1() {
    let stage = Stage::new();
    let (clone, done) = merged_on_github(&stage);
    run_in(&stage, &clone, "pr-teardown --reconcile-only").success();
    done.git(&["push", "origin", "done:main"]);
    clone.commit("ours", "ours");
    let run = run_in(&stage, &clone, "pr-teardown --reconcile-only");
    assert!(run.code == 1 && run.stdout.contains("diverged"), "{run:?}");
    assert!(done.path().exists());
    let outside = stage.run("pr-teardown --sweep");
    assert!(outside.code == 1 && outside.stderr.contains("not a git repository"), "{outside:?}");
}
