//! The quick set of histories, the faults that were once found, and proof that the oracle can fail.
#![cfg(test)]

mod mended;
mod oracle;
mod seeds;

use drover_sim::{Act, Event, Fault, History, Moment, Move};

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
