//! Submodules, other repositories and ignored files inside a worktree.

use drover_testkit::GitRepo;
use drover_worktree::teardown::Reason::{IgnoredFiles, NestedWork};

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
fn a_worktree_goes_with_a_submodule_or_clone_unless_that_hides_an_ignored_file() {
    let world = World::new();
    world.main.write(".git/info/exclude", "vendor");
    let clone = with_clone(&world, "clone");
    with_submodule(&world, "module");
    clone.write(".git/info/exclude", ".env");
    let secret = clone.write(".env", "KEY=1");
    assert_eq!(held(&world.sweep()), [("clone", IgnoredFiles)]);
    std::fs::remove_file(secret).unwrap();
    assert_eq!((held(&world.sweep()), world.branches()), (vec![], "main".into()));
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
