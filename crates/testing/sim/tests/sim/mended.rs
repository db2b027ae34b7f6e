//! A story for each fault that the simulation has found in Drover.

use drover_sim::{Act, Event, Fault, Gap, History, Move, Program, Reviewer, Tally};

use crate::{after_write, at, before_write, event, fault, tellings};

const LONG_LAG: Fault = Fault::Stale(5, 4);

fn assert_kept<const N: usize>(story: impl Fn(u32) -> [Move; N]) -> Vec<Tally> {
    let play = |history: History| {
        let outcome = history.play().unwrap();
        assert_eq!((outcome.violations, outcome.tally.merges), (vec![], 1), "{history:?}");
        outcome.tally
    };
    tellings(story).map(play).collect()
}

fn finding() -> Move {
    at(0, event(Event::Thread(Reviewer::Bot)))
}

#[test]
fn each_history_that_once_failed_passes() {
    for line in include_str!("once_failed.jsonl").lines() {
        let history: History = serde_json::from_str(line).unwrap();
        assert_eq!(history.play().unwrap().violations, [], "{line}");
    }
}

#[test]
fn a_forge_that_is_slow_to_show_a_post_gets_no_second_and_stops_nothing() {
    let tallies = assert_kept(|step| [finding(), after_write(step, fault(LONG_LAG))]);
    assert!(tallies.iter().all(|tally| tally.stops.is_empty()));
}

#[test]
fn a_reading_from_before_our_answer_does_not_call_the_fixer_again() {
    let tallies = assert_kept(|step| [finding(), at(step, fault(Fault::Stale(2, 4)))]);
    assert!(tallies.iter().all(|tally| tally.rounds == 1));
}

#[test]
fn a_report_that_is_edited_after_a_kill_is_not_news() {
    assert_kept(|step| [finding(), before_write(step, fault(Fault::KillAfterWrite))]);
}

#[test]
fn a_finding_that_another_machine_has_answered_is_not_answered_in_other_words() {
    for finding in [finding(), at(0, event(Event::Remark))] {
        assert_kept(|step| [finding, at(step, Act::Rival(1, Program::LoopOnce))]);
    }
}

#[test]
fn a_report_whose_reply_was_lost_is_found_after_another_machine_has_edited_it() {
    let rival = Act::Rival(1, Program::LoopOnce);
    assert_kept(|step| [finding(), at(step, fault(Fault::LostReply)), after_write(step, rival)]);
}

#[test]
fn a_thread_is_not_resolved_over_words_that_any_reading_has_shown() {
    for later in [Fault::Partial(Gap::Threads, 2), Fault::Stale(1, 1)] {
        assert_kept(|step| {
            let follow_up = before_write(step, event(Event::FollowUp));
            [finding(), follow_up, after_write(step, fault(later))]
        });
    }
}

#[test]
fn a_comment_is_not_doubled_by_a_kill_while_it_is_read_back() {
    assert_kept(|step| {
        [at(step, Act::Rival(0, Program::Comment)), after_write(step, fault(Fault::Kill))]
    });
}
