//! The clean-up that follows one merge.

use drover_worktree::teardown::{
    self, Checkout, JustMerged, Merged, Reason, TeardownReport, TeardownRequest,
};

use crate::world::{World, held};

fn after(world: &World, pull: Merged, branch: Option<&str>) -> TeardownReport {
    let mut merged = JustMerged::default();
    (merged.pull, merged.branch) = (pull, branch.map(str::to_owned));
    teardown::after_merge(
        &world.git_in(world.main.path()),
        &TeardownRequest::default(),
        &merged,
        world,
    )
}

fn merge_from_main_checkout(world: &World) -> Merged {
    world.main.branch("feature");
    world.main.commit("feature", "feature");
    world.main.push();
    world.squash("feature", "main")
}

#[test]
fn the_checkout_leaves_the_merged_branch_and_it_goes_without_a_search() {
    let mut world = World::new();
    let pull = merge_from_main_checkout(&world);
    world.search_is_down = true;
    let report = after(&world, pull.clone(), Some("feature"));
    assert_eq!(held(&report), []);
    assert_eq!((world.branches(), Some(world.main.head())), ("main".into(), pull.merge_commit));
}

#[test]
fn a_branch_that_went_on_past_the_merge_is_kept_and_stays_checked_out() {
    let world = World::new();
    let pull = merge_from_main_checkout(&world);
    let later = world.main.commit("later", "later");
    let report = after(&world, pull, Some("feature"));
    assert_eq!(held(&report), [("feature", Reason::Unpushed)]);
    assert_eq!(world.main.head(), later);
}

#[test]
fn a_forks_main_is_found_by_commit_and_ours_is_kept() {
    let world = World::new();
    let pull = merge_from_main_checkout(&world);
    world.main.git(&["branch", "--move", "their-main"]);
    world.main.git(&["config", "branch.their-main.merge", "refs/heads/main"]);
    world.main.git(&["config", "branch.their-main.remote", "../fork"]);
    after(&world, pull, None);
    assert_eq!(world.branches(), "main");
}

#[test]
fn outside_a_repository_the_trouble_is_reported() {
    let world = World::new();
    let git = world.git_in(world.main.path().parent().unwrap());
    let report =
        teardown::after_merge(&git, &TeardownRequest::default(), &JustMerged::default(), &world);
    assert!(matches!(report.checkout, Checkout::Failed { .. }));
}

#[test]
fn a_late_commit_that_the_forge_passes_off_as_merged_is_kept() {
    let world = World::new();
    world.main.branch("feature");
    let judged = world.main.commit("feature", "feature");
    world.main.commit("late", "late");
    world.main.push();
    let mut pull = world.squash("feature", "main");
    pull.head = judged;
    after(&world, pull, Some("feature"));
    assert_eq!(world.branches(), "feature main");
}

#[test]
fn a_branch_that_still_tracks_where_it_started_is_not_taken_for_that_branch() {
    let mut world = World::new();
    world.main.git(&["push", "origin", "main:develop"]);
    world.open_bases = Ok(vec!["develop"]);
    world.main.git(&["switch", "--create", "feature", "--track", "origin/develop"]);
    world.main.commit("feature", "feature");
    world.main.git(&["push", "origin", "feature"]);
    let mut pull = world.squash("feature", "develop");
    pull.base_lasts = true;
    assert_eq!(held(&after(&world, pull, Some("feature"))), []);
    assert_eq!(world.branches(), "main");
}
