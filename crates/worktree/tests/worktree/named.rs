//! Worktrees named by path.

use drover_worktree::teardown::Reason::*;
use drover_worktree::teardown::{self, TeardownRequest};

use crate::world::{World, held};

#[test]
fn a_named_worktree_goes_with_its_branches_and_a_second_run_is_harmless() {
    let world = World::new();
    world.main.git(&["branch", "worktree-agent-1"]);
    world.landed("agent-1");
    world.landed("other");
    let name = |request: &mut TeardownRequest| request.paths = vec!["../agent-1/".into()];
    assert_eq!(world.run(name).removed.len(), 3);
    assert_eq!(world.branches(), "main other");
    let again = world.run(name);
    assert_eq!((again.removed.len(), again.held.len(), again.notes.len()), (0, 0, 1));
}

#[test]
fn unsaved_work_needs_force_and_can_then_be_restored() {
    let world = World::new();
    let worktree = world.pushed("work");
    worktree.write("draft", "not added");
    worktree.git(&["worktree", "lock", "."]);
    world.pushed("swept").write("draft", "not added");
    let paths = vec![worktree.path().to_owned()];
    assert_eq!(held(&world.run(|request| request.paths = paths.clone())), [("work", Locked)]);

    let report = world.run(|it| (it.paths, it.force, it.sweep) = (paths, true, true));
    assert_eq!(held(&report), [("swept", Dirty)]);
    assert_eq!(world.branches(), "main swept");
    let draft = format!("{}:draft", report.removed[0].commit);
    assert_eq!(world.main.git(&["show", &draft]), "not added");
}

#[test]
fn force_takes_neither_the_callers_folder_nor_the_main_checkout_nor_a_plain_folder() {
    let world = World::new();
    let here = world.landed("here");
    let deep = here.write("deep/file", "");
    let paths = vec!["..".into(), "../../main".into(), "../../forge".into()];
    let request = TeardownRequest { paths, force: true, ..TeardownRequest::default() };
    let report = teardown::run(&world.git_in(deep.parent().unwrap()), &request, &world).unwrap();
    assert_eq!(held(&report), [("forge", NotAWorktree), ("here", InUse), ("main", InUse)]);
    assert_eq!(report.removed, []);
}

#[test]
fn force_never_takes_the_default_branch() {
    let world = World::new();
    world.main.branch("elsewhere");
    world.main.git(&["worktree", "add", "../trunk", "main"]);
    assert_eq!(held(&world.sweep()), [("trunk", DefaultBranch)]);
    let report = world.run(|it| (it.paths, it.force) = (vec!["../trunk".into()], true));
    assert_eq!(held(&report), [("main", DefaultBranch)]);
    assert_eq!(world.branches(), "elsewhere main");
}
