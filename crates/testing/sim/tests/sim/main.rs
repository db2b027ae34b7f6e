//! The quick set of histories, the faults that were once found, and proof that the oracle can fail.
#![cfg(test)]

mod evidence;
mod holds;
mod leases;
mod mended;
mod oracle;
mod seeds;
mod teardown;
mod train;

use drover_sim::{Act, Event, Fault, History, Moment, Move, Promise, Sabotage, Setting, Tally};

fn at(step: u32, act: Act) -> Move {
    Move { step, moment: Moment::Any, act }
}

/// Just before the first write from that step on.
fn before_write(step: u32, act: Act) -> Move {
    Move { step, moment: Moment::Write, act }
}

fn after_write(step: u32, act: Act) -> Move {
    Move { step, moment: Moment::AfterWrite, act }
}

fn event(event: Event) -> Act {
    Act::Event(1, event)
}

fn fault(fault: Fault) -> Act {
    Act::Fault(fault)
}

/// A story of one pull request, told from many steps, so that it outlives a change in the number
/// of requests that Drover makes.
fn tellings<const N: usize>(story: impl Fn(u32) -> [Move; N]) -> impl Iterator<Item = History> {
    (0..40).step_by(2).map(move |step| History { moves: story(step).into(), ..History::default() })
}

/// Plays a history that breaks no promise.
fn play(setting: Setting, moves: &[Move]) -> Tally {
    let history = History { setting, moves: moves.into(), sabotage: None };
    let outcome = history.play().unwrap();
    assert_eq!(outcome.violations, [], "{history:?}");
    outcome.tally
}

fn assert_caught<const N: usize>(
    lie: Sabotage,
    promise: Promise,
    story: impl Fn(u32) -> [Move; N],
) {
    assert_caught_in(Setting::default(), lie, promise, story);
}

/// Some telling of the story breaks the promise with the lie, and none without it.
fn assert_caught_in<const N: usize>(
    setting: Setting,
    lie: Sabotage,
    promise: Promise,
    story: impl Fn(u32) -> [Move; N],
) {
    let breaks = |honest: &History| {
        let outcome = History { setting, sabotage: Some(lie), ..honest.clone() }.play().unwrap();
        outcome.violations.iter().any(|it| it.promise == promise)
    };
    play(setting, &tellings(story).find(breaks).expect("the lie went unnoticed").moves);
}
