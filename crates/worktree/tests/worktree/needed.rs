//! What somebody still needs, beside look-alikes that go.

use drover_worktree::teardown::Checkout;
use drover_worktree::teardown::Reason::*;

use crate::world::{World, held};

#[test]
fn an_ignored_file_that_no_build_made_keeps_its_worktree_and_is_named() {
    let world = World::new();
    world.main.write(".git/info/exclude", "*.*\n*/\napp\n");
    let worktree = world.landed("work");
    for built in [
        "target/debug/app",
        "web/node_modules/left-pad/.env",
        "web/node_modules/left-pad/test.pem",
        "target/debug/build/ring/out/sample.pem",
        "dist/node_modules/pg/.env",
        "dist/server/index.js",
        "build/_deps/curl/test.key",
        ".cache/lint/cache.db",
        ".mypy_cache/3.12/meta.db",
        "src/__pycache__/a.cpython-312.pyc",
        "odd-name/CACHEDIR.TAG",
        "odd-name/blob",
        "env311/pyvenv.cfg",
        "env311/lib/site.py",
        ".yarn/cache/a.zip",
        "main.o",
        ".DS_Store",
    ] {
        worktree.write(built, "made");
    }
    worktree.write("app", b"\x7fELF and so on");
    std::os::unix::fs::symlink(world.main.path(), worktree.path().join("shared.link")).unwrap();
    for mine in [
        ".env",
        "local/deep/.env",
        "dist/.env.local",
        "notes.md",
        "bin/run",
        "dev.sqlite",
        "dist/release.jks",
        "teapot.obj",
        "dist/server/.env",
        ".cache/dev.sqlite",
        "target/dev.db",
    ] {
        let file = worktree.write(mine, "mine");
        let report = world.sweep();
        assert_eq!(held(&report), [("work", IgnoredFiles)], "{mine}");
        assert!(report.held[0].detail.contains(&format!(": {mine};")), "{report}");
        std::fs::remove_file(file).unwrap();
    }
    assert_eq!((held(&world.sweep()), world.branches()), (vec![], "main".into()));
}

#[test]
fn a_folder_of_source_is_no_builds_whatever_it_is_called() {
    let world = World::new();
    world.main.commit("build/release.sh", "source");
    world.main.commit("dist/.gitkeep", "");
    world.main.write(".git/info/exclude", "*.json");
    let worktree = world.landed("work");
    worktree.write("dist/bundle.json", "made");
    worktree.write("state/.gitignore", "*");
    worktree.write("state/CACHEDIR.TAG", "made");
    let mine = worktree.write("build/signing.json", "mine");
    let report = world.sweep();
    assert!(report.held[0].detail.contains(": build/signing.json;"), "{report}");
    std::fs::remove_file(mine).unwrap();
    assert_eq!(held(&world.sweep()), []);
}

#[test]
fn force_saves_an_ignored_file_in_the_commit_that_it_prints() {
    let world = World::new();
    world.main.write(".git/info/exclude", ".env\ntarget");
    let worktree = world.landed("work");
    worktree.write(".env", "KEY=1");
    worktree.write("target/app", "built");
    let report = world.run(|it| (it.paths, it.force) = (vec!["../work".into()], true));
    let saved = world.main.git(&["ls-tree", "--name-only", &report.removed[0].commit]);
    assert_eq!(saved, ".env\nREADME\nwork");
}

#[test]
fn a_worktree_stays_while_a_process_works_in_it() {
    let world = World::new();
    let busy = world.landed("busy");
    world.landed("busy-no-more");
    let mut server = busy.command("sleep").arg("600").spawn().unwrap();
    let report = world.sweep();
    server.kill().and_then(|()| server.wait()).unwrap();
    assert_eq!(held(&report), [("busy", InUse)]);
    assert!(report.held[0].detail.contains(&server.id().to_string()));
    assert_eq!(held(&world.sweep()), []);
}

#[test]
fn a_worktree_stays_while_a_process_has_one_of_its_files_open() {
    let world = World::new();
    let file = std::fs::File::open(world.landed("busy").path().join("README")).unwrap();
    world.landed("busy-no-more");
    let mut reader = world.main.command("sleep").arg("600").stdin(file).spawn().unwrap();
    let report = world.sweep();
    reader.kill().and_then(|()| reader.wait()).unwrap();
    assert_eq!(held(&report), [("busy", InUse)]);
    assert_eq!(held(&world.sweep()), []);
}

#[test]
fn a_detached_worktree_is_swept_only_at_a_merged_head() {
    let world = World::new();
    world.main.git(&["worktree", "add", "--detach", "../experiment"]);
    world.landed("reviewed").git(&["switch", "--detach"]);
    assert_eq!(held(&world.sweep()), [("experiment", NotStarted)]);
    assert_eq!(world.branches(), "main");
}

#[test]
fn a_lasting_branch_outlives_its_merge_and_even_force() {
    let mut world = World::new();
    world.lasting = vec!["develop"];
    world.landed("develop");
    world.landed("dev-tools");
    assert_eq!(held(&world.sweep()), [("develop", Lasting)]);
    world.run(|it| (it.paths, it.force) = (vec!["../develop".into()], true));
    assert_eq!(held(&world.sweep()), [("develop", Lasting)]);
    assert_eq!(world.branches(), "develop main");
}

#[test]
fn the_main_checkout_leaves_only_a_branch_that_has_landed_and_does_not_last() {
    let mut world = World::new();
    world.lasting = vec!["develop"];
    world.landed_branch("develop");
    world.landed_branch("done");
    world.main.git(&["branch", "fresh"]);
    world.main.branch("open");
    world.main.commit("open", "open");
    world.main.push();
    world.main.branch("unpushed");
    world.main.commit("unpushed", "unpushed");
    for branch in ["unpushed", "open", "fresh", "develop"] {
        world.main.switch(branch);
        assert!(matches!(world.run(|_| {}).checkout, Checkout::Held { .. }), "{branch}");
        assert_eq!(world.main.git(&["branch", "--show-current"]), branch);
    }
    world.main.switch("done");
    assert!(matches!(world.run(|_| {}).checkout, Checkout::Reconciled { .. }));
}
