//! What merges was tested against its base, and a red base stays where it is.

use drover_sim::Conclusion::{NeverStarts, Skipped, Success};
use drover_sim::{Act, Event, Promise, Sabotage, Setting};

use crate::{assert_caught, assert_caught_in, at, event, play};

#[test]
fn a_merge_with_every_job_skipped_is_caught() {
    assert_caught(Sabotage::PassSkipped, Promise::OnlyTestedMerges, |_| {
        [at(0, event(Event::Push(Skipped)))]
    });
}

#[test]
fn a_merge_on_a_bots_status_alone_is_caught() {
    assert_caught(Sabotage::DenyCi, Promise::OnlyTestedMerges, |_| {
        [at(0, event(Event::Push(NeverStarts)))]
    });
}

#[test]
fn a_merge_on_a_run_against_another_base_is_caught() {
    let stack = Setting { other_pulls: 1, is_stacked: true, has_queue: true, ..Setting::default() };
    assert_caught_in(stack, Sabotage::HideRetargets, Promise::OnlyTestedMerges, |_| []);
}

#[test]
fn a_round_that_is_spent_on_a_red_base_is_caught() {
    let story = [Event::BreakBase(600), Event::Push(Success)].map(|it| at(0, event(it)));
    assert_caught(Sabotage::HideRedBase, Promise::RedBaseContained, |_| story);
    let tally = play(Setting::default(), &story);
    assert_eq!((tally.rounds, tally.merges), (0, 1));
}

#[test]
fn a_red_base_that_is_spread_is_caught() {
    let pair = Setting { other_pulls: 1, ..Setting::default() };
    assert_caught_in(pair, Sabotage::HideRedBase, Promise::RedBaseContained, |_| {
        [at(0, event(Event::BreakBase(600))), at(0, Act::Event(2, Event::Push(Success)))]
    });
}
