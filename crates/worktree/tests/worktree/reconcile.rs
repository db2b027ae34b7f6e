//! The main checkout.

use std::fs;

use drover_worktree::teardown::Checkout;

use crate::world::World;

fn reconcile(world: &World) -> Checkout {
    world.run(|_| {}).checkout
}

#[test]
fn an_idle_checkout_is_switched_and_fast_forwarded_past_an_identical_file() {
    let world = World::new();
    world.landed_branch("done");
    let tip = world.advance("docs/new", "same");
    world.main.switch("done");
    world.main.write("docs/new", "same");
    let mine = world.main.write("mine", "mine");
    let outcome = reconcile(&world);
    assert!(matches!(&outcome, Checkout::Reconciled { replaced, .. } if replaced == &["docs/new"]));
    assert_eq!(world.main.head(), tip);
    assert_eq!(world.main.git(&["status", "-sb"]), "## main...origin/main\n?? mine");
    assert!(mine.exists());
    assert_eq!(world.branches(), "done main");
}

#[test]
fn a_different_file_in_the_way_fails_and_every_file_stays() {
    for ignored in ["", "differs"] {
        let world = World::new();
        world.advance("same", "same");
        world.advance("differs", "theirs");
        world.main.write(".git/info/exclude", ignored);
        let files = [("same", "same"), ("differs", "ours")];
        let paths = files.map(|(path, contents)| world.main.write(path, contents));
        assert!(matches!(reconcile(&world), Checkout::Failed { .. }));
        assert_eq!(paths.map(|path| fs::read_to_string(path).unwrap()), ["same", "ours"]);
    }
}

#[test]
fn a_diverged_default_branch_or_a_lost_remote_fails() {
    let world = World::new();
    world.advance("theirs", "theirs");
    let ours = world.main.commit("ours", "ours");
    assert!(
        matches!(reconcile(&world), Checkout::Failed { detail, .. } if detail.contains("diverged"))
    );
    world.main.git(&["remote", "remove", "origin"]);
    assert!(
        matches!(reconcile(&world), Checkout::Failed { detail, .. } if detail.contains("origin"))
    );
    assert_eq!(world.main.head(), ours);
}

#[test]
fn a_busy_checkout_is_not_switched() {
    let world = World::new();
    world.main.git(&["switch", "--detach"]);
    let adrift = world.main.commit("work", "work");
    assert!(matches!(reconcile(&world), Checkout::Held { .. }));
    world.main.branch("feature");
    world.main.write("README", "edited");
    assert!(matches!(reconcile(&world), Checkout::Held { .. }));
    assert_eq!(world.main.head(), adrift);
    world.main.git(&["stash"]);
    assert_eq!(world.run(|_| {}).stashes, 1);
}
