//! A worktree or a branch goes only after its work has landed. These run real git.

use drover_sim::{Act, Event, LocalWork, Program, Promise, Sabotage, Setting};

use crate::{assert_caught_in, at, event, play};

fn with_clone() -> Setting {
    Setting { has_clone: true, ..Setting::default() }
}

#[test]
fn only_build_output_goes_with_a_merged_worktree() {
    let removals = |work| {
        let early_sweep = at(1, Act::Rival(0, Program::Teardown));
        play(with_clone(), &[at(0, event(Event::Work(work))), early_sweep]).removals
    };
    assert_eq!((removals(LocalWork::Output), removals(LocalWork::Secret)), (2, 0));
}

#[test]
fn the_removal_of_a_commit_that_was_never_pushed_is_caught() {
    // The second pull request keeps the loop running until the sweep.
    let pair = Setting { other_pulls: 1, ..with_clone() };
    assert_caught_in(pair, Sabotage::ClaimMerged, Promise::NoWorkDeleted, |step| {
        [
            at(0, event(Event::Work(LocalWork::Commit))),
            at(40 + step, Act::Rival(0, Program::Teardown)),
        ]
    });
}
