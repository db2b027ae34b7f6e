//! Each promise is broken by a lie, in a story that breaks none without it.

use drover_sim::Conclusion::{Failure, Success};
use drover_sim::{Act, Event, History, Program, Promise, Reviewer, Sabotage};

use crate::{assert_caught, at, before_write, event};

#[test]
fn a_merge_of_a_head_that_nobody_read_is_caught() {
    assert_caught(Sabotage::IgnorePins, Promise::OnlyReadyMerges, |step| {
        [before_write(step, event(Event::Push(Failure)))]
    });
}

#[test]
fn a_merge_over_a_red_check_is_caught() {
    assert_caught(Sabotage::WaiveChecks, Promise::OnlyReadyMerges, |step| {
        [at(step, event(Event::Rerun(Failure)))]
    });
}

#[test]
fn the_deletion_of_a_branch_with_a_late_push_is_caught() {
    assert_caught(Sabotage::IgnorePins, Promise::NoWorkDeleted, |step| {
        [before_write(step, event(Event::Push(Success)))]
    });
}

#[test]
fn a_thread_resolved_over_an_unanswered_point_is_caught() {
    assert_caught(Sabotage::HideFollowUps, Promise::NoFindingLost, |step| {
        [at(0, event(Event::Thread(Reviewer::Bot))), at(step, event(Event::FollowUp))]
    });
}

#[test]
fn a_thread_that_is_not_reopened_for_words_just_before_its_resolve_is_caught() {
    assert_caught(Sabotage::SwallowUnresolves, Promise::NoFindingLost, |step| {
        [at(0, event(Event::Thread(Reviewer::Bot))), before_write(step, event(Event::FollowUp))]
    });
}

#[test]
fn a_merge_long_after_the_last_reading_is_caught() {
    assert_caught(Sabotage::DelayMerges, Promise::OnlyReadyMerges, |_| []);
}

#[test]
fn a_second_report_is_caught() {
    assert_caught(Sabotage::DisownComments, Promise::NothingDoubled, |step| {
        [at(step, event(Event::Thread(Reviewer::Bot)))]
    });
}

#[test]
fn a_comment_that_is_news_twice_is_caught() {
    assert_caught(Sabotage::RenameComments, Promise::NothingDoubled, |step| {
        [at(0, event(Event::Thread(Reviewer::Bot))), at(step, Act::Rival(0, Program::Classify))]
    });
}

#[test]
fn a_pull_request_that_never_merges_is_caught() {
    assert_caught(Sabotage::SwallowMerges, Promise::EverythingEnds, |_| []);
}

#[test]
fn a_fixer_with_nothing_to_fix_is_caught() {
    assert_caught(Sabotage::InventFailure, Promise::NoIdleFixer, |_| []);
}

#[test]
fn a_failure_shrinks_to_the_one_move_that_it_needs() {
    let culprit = before_write(0, event(Event::Push(Failure)));
    let noise = [Event::Approve, Event::Eject].map(|it| at(1, event(it)));
    let mut history = History { sabotage: Some(Sabotage::IgnorePins), ..History::default() };
    history.moves = noise.into_iter().chain([culprit]).collect();
    (history.setting.other_pulls, history.setting.is_terse) = (1, true);

    let shrunk = history.shrink(Promise::OnlyReadyMerges).unwrap();
    assert_eq!((shrunk.setting, shrunk.moves), (Default::default(), vec![culprit]));
}
