//! `--sweep`.

use drover_testkit::Run;
use drover_worktree::teardown::Reason::*;

use crate::world::{World, held};

#[test]
fn only_what_has_landed_goes_and_a_dry_run_says_the_same() {
    let world = World::new();
    let landed = world.landed("landed");
    let tip = landed.head();
    world.landed("beyond").commit("more", "more");
    world.pushed("open");
    world.pushed("abandoned");
    world.forge.git(&["push", "origin", ":abandoned"]);
    world.main.worktree("fresh", "fresh");
    world.main.worktree("private", "private").commit("secret", "secret");

    let refs = world.main.git(&["for-each-ref"]);
    let mut preview = world.run(|request| (request.sweep, request.dry_run) = (true, true));
    assert_eq!(world.main.git(&["for-each-ref"]), refs);
    assert!(landed.path().exists());

    let report = world.sweep();
    preview.dry_run = false;
    assert_eq!(preview, report);
    assert!(!landed.path().exists());
    assert_eq!(world.branches(), "abandoned beyond fresh main open private");
    let expected = [
        ("abandoned", NotLanded),
        ("beyond", Unpushed),
        ("fresh", NotStarted),
        ("open", NotLanded),
        ("private", Unpushed),
    ];
    assert_eq!(held(&report), expected);
    let text = report.to_string();
    assert!(text.contains(&format!("(merged in #1); restore: git branch landed {tip}")), "{text}");
    assert!(text.contains("give it up with pr-teardown --force PATH"), "{text}");
    assert!(text.ends_with("swept 2, held 5, stashes 0"), "{text}");
}

#[test]
fn a_landed_worktree_with_anything_more_in_it_is_held() {
    let world = World::new();
    world.main.git(&["config", "status.showUntrackedFiles", "no"]);
    world.landed("changed").write("README", "edited");
    world.landed("untracked").write("notes/new", "new");
    world.landed("locked").git(&["worktree", "lock", "."]);
    let hidden = world.landed("hidden");
    hidden.git(&["update-index", "--assume-unchanged", "README"]);
    hidden.write("README", "edited");
    let rebasing = world.landed("rebasing");
    Run::of(rebasing.command("git").args(["rebase", "--exec", "false", "HEAD~"]));
    std::fs::remove_file(world.landed("unlinked").path().join(".git")).unwrap();
    world.landed("outer");
    world.main.write(".git/info/exclude", "inner");
    world.main.worktree("outer/inner", "inner").write("work", "work");

    let report = world.sweep();
    assert_eq!(report.removed, []);
    let expected = [
        ("changed", Dirty),
        ("hidden", Dirty),
        ("inner", Dirty),
        ("locked", Locked),
        ("outer", InUse),
        ("rebasing", MidOperation),
        ("unlinked", Unknown),
        ("untracked", Dirty),
    ];
    assert_eq!(held(&report), expected);
}

#[test]
fn plain_and_isolation_branches_go_only_when_they_have_landed() {
    let mut world = World::new();
    world.landed_branch("done");
    world.landed_branch("base");
    world.open_bases = Ok(vec!["base"]);
    world.main.git(&["branch", "untouched"]);
    world.main.git(&["branch", "worktree-agent-idle"]);
    world.main.git(&["branch", "worktree-agent-merged", "done"]);
    world.main.branch("worktree-agent-busy");
    world.main.commit("work", "work");
    world.main.switch("done");

    let report = world.sweep();
    assert_eq!(world.branches(), "base main untouched worktree-agent-busy");
    assert_eq!(held(&report), [("base", OpenBase), ("worktree-agent-busy", Unpushed)]);
    assert!(!world.main.git(&["config", "--list"]).contains("branch.done"));
}

#[test]
fn a_failed_look_up_holds() {
    let mut world = World::new();
    world.landed_branch("done");
    world.search_is_down = true;
    assert_eq!(held(&world.sweep()), [("done", Unknown)]);
    (world.search_is_down, world.open_bases) = (false, Err("down".into()));
    assert_eq!(held(&world.sweep()), [("done", Unknown)]);
    assert_eq!(world.branches(), "done main");
}

#[test]
fn a_head_that_the_forge_moved_on_is_fetched_as_proof() {
    let world = World::new();
    world.pushed("updated");
    world.forge.fetch();
    world.forge.switch("updated");
    world.advance("suggestion", "applied");
    world.squash("updated", "main");
    assert_eq!(held(&world.sweep()), []);
    assert_eq!(world.branches(), "main");
}

#[test]
fn work_merged_into_another_branch_is_held_until_that_lands_it() {
    let world = World::new();
    world.pushed("parent");
    world.pushed("child");
    world.squash("child", "parent");
    assert_eq!(held(&world.sweep()), [("child", NotLanded), ("parent", NotLanded)]);
    world.squash("parent", "main");
    world.sweep();
    assert_eq!(world.branches(), "main");
}

#[test]
fn work_merged_into_a_branch_that_had_already_landed_is_held() {
    let world = World::new();
    let parent = world.landed("parent");
    parent.push();
    world.pushed("late");
    world.squash("late", "parent");
    assert_eq!(held(&world.sweep()), [("late", NotLanded)]);
}

#[test]
fn a_commit_made_after_the_survey_is_kept() {
    let mut world = World::new();
    world.landed_branch("plain");
    let (main, tree) = (world.main.clone(), world.landed("tree"));
    world.meanwhile = Box::new(move || {
        tree.git(&["commit", "--allow-empty", "-m", "Late"]);
        main.git(&["branch", "--force", "plain", "tree"]);
    });
    let report = world.sweep();
    assert_eq!(report.removed, []);
    assert_eq!(held(&report), [("plain", Refused), ("tree", Refused), ("tree", CheckedOut)]);
}

#[test]
fn a_worktree_whose_folder_is_gone_is_forgotten_only_if_it_landed() {
    let world = World::new();
    let detached = world.main.worktree("detached", "detached");
    detached.git(&["switch", "--detach"]);
    detached.commit("only", "here");
    for worktree in [&detached, &world.landed("landed")] {
        std::fs::remove_dir_all(worktree.path()).unwrap();
    }
    assert_eq!(held(&world.sweep()), [("detached", Unpushed)]);
    assert_eq!(world.branches(), "detached main");
}
