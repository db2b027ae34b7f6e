//! A train lands only trees that have passed, blames nobody wrongly, and leaves nothing behind.

use drover_sim::Conclusion::Success;
use drover_sim::{Act, Event, Fault, Hold, Program, Promise, Sabotage, Setting};

use crate::{assert_caught_in, at, before_write, event, fault, play};

/// Two pull requests, on a trunk that takes them one by one.
fn pair() -> Setting {
    Setting { has_train: true, other_pulls: 1, ..Setting::default() }
}

/// The same on a Gitea that takes only the batch as a whole.
fn strict_pair() -> Setting {
    Setting { is_strict: true, is_terse: true, ..pair() }
}

#[test]
fn four_good_pull_requests_cost_one_run_and_a_culprit_lands_once_it_is_mended() {
    for setting in [pair(), strict_pair()] {
        let four = Setting { other_pulls: 3, ..setting };
        let tally = play(four, &[at(0, event(Event::MoveBase))]);
        assert_eq!((tally.batches, tally.merges), (1, 4));
        let tally = play(four, &[at(0, event(Event::Spoil))]);
        assert!(tally.batches > 2 && tally.merges == 4, "{tally:?}");
    }
}

#[test]
fn the_landing_of_a_tree_that_failed_is_caught() {
    // GitHub's merge state would give the lie away.
    for setting in [Setting { is_terse: true, ..pair() }, strict_pair()] {
        assert_caught_in(setting, Sabotage::PassBatches, Promise::OnlyTestedMerges, |_| {
            [at(0, event(Event::Clash(2)))]
        });
    }
}

#[test]
fn the_landing_of_a_held_member_is_caught() {
    for setting in [pair(), strict_pair()] {
        assert_caught_in(setting, Sabotage::HideHolds, Promise::NoHoldPassed, |_| {
            [before_write(12, event(Event::Hold(Hold::Label)))]
        });
    }
}

#[test]
fn the_landing_of_a_member_that_was_pushed_to_is_caught() {
    assert_caught_in(pair(), Sabotage::IgnorePins, Promise::OnlyReadyMerges, |step| {
        [before_write(30 + step, event(Event::Push(Success)))]
    });
}

#[test]
fn the_ejection_of_a_good_pull_request_is_caught() {
    assert_caught_in(pair(), Sabotage::FailBatches, Promise::NoWrongEjection, |_| []);
}

#[test]
fn a_batch_that_is_left_behind_and_a_member_that_merges_twice_are_caught() {
    for promise in [Promise::NothingLeftBehind, Promise::NothingDoubled] {
        assert_caught_in(strict_pair(), Sabotage::HideBatches, promise, |step| {
            [at(30 + step, fault(Fault::KillAfterWrite))]
        });
    }
}

#[test]
fn two_trains_on_one_base_are_caught() {
    assert_caught_in(pair(), Sabotage::HideLeases, Promise::OneWriter, |step| {
        [at(step, Act::Rival(1, Program::Train))]
    });
}

#[test]
fn a_good_pull_request_that_never_lands_is_caught() {
    assert_caught_in(pair(), Sabotage::SwallowMerges, Promise::EverythingEnds, |_| []);
}
