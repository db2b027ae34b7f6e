//! Submodules, other repositories and ignored files inside a worktree.

use drover_testkit::GitRepo;
use drover_worktree::teardown::Reason::NestedWork;

use crate::world::{World, held};

const LOCAL_URLS: &str = "protocol.file.allow=always";

/// A landed worktree, and its submodule.
fn with_submodule(world: &World, name: &str) -> (GitRepo, GitRepo) {
    let worktree = world.main.worktree(name, name);
    worktree.git(&["pull", "origin", "main"]);
    let path = format!("libs/{name}");
    worktree.git(&["-c", LOCAL_URLS, "submodule", "add", &world.forge.url(), &path]);
    worktree.git(&["commit", "-m", "Add a submodule"]);
    worktree.push();
    world.squash(name, "main");
    let submodule = GitRepo::at(&world.sandbox, worktree.path().join(path));
    (worktree, submodule)
}

/// A landed worktree, and a clone in its ignored folder `vendor`.
fn with_clone(world: &World, name: &str) -> GitRepo {
    let worktree = world.landed(name);
    worktree.git(&["clone", &world.forge.url(), "vendor/lib"]);
    GitRepo::at(&world.sandbox, worktree.path().join("vendor/lib"))
}

#[test]
fn a_worktree_goes_with_a_submodule_or_clone_that_holds_no_work_and_ignored_files_are_named() {
    let world = World::new();
    world.main.write(".git/info/exclude", "vendor\n.env");
    with_clone(&world, "clone");
    with_submodule(&world, "module").0.write(".env", "KEY=1");
    let report = world.sweep();
    assert_eq!((held(&report), world.branches()), (vec![], "main".into()));
    let text = report.to_string();
    assert!(text.contains("(merged in #1; with the ignored vendor/)"), "{text}");
    assert!(text.contains("(merged in #2; with the ignored .env)"), "{text}");
}

#[test]
fn work_in_a_nested_repository_is_held_even_by_force_since_no_commit_could_restore_it() {
    let world = World::new();
    world.main.write(".git/info/exclude", "vendor");
    with_clone(&world, "committed").commit("mine", "mine");
    let stashed = with_clone(&world, "stashed");
    stashed.write("README", "edited");
    stashed.git(&["stash"]);
    with_submodule(&world, "edited").1.write("README", "edited");
    let (deleted, submodule) = with_submodule(&world, "deleted");
    submodule.commit("mine", "mine");
    std::fs::remove_dir_all(deleted.path()).unwrap();

    let names = ["committed", "deleted", "edited", "stashed"];
    let paths = names.map(|name| format!("../{name}").into()).to_vec();
    for report in [world.sweep(), world.run(|it| (it.paths, it.force) = (paths, true))] {
        assert_eq!(held(&report), names.map(|name| (name, NestedWork)));
        assert_eq!(report.removed, []);
    }
}
