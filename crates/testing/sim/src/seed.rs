//! Makes a history from a seed. A change here gives every seed another meaning.

use crate::{
    Act, Conclusion, Event, Fault, Gap, History, Moment, Move, Program, Reviewer, Setting,
};

/// SplitMix64, written out because no generator crate promises the same numbers for ever.
pub(crate) struct Dice(pub(crate) u64);

impl Dice {
    pub(crate) fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % u64::from(bound)) as u32
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.below(odds) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }
}

impl History {
    /// The history of a seed.
    pub fn from_seed(seed: u64) -> Self {
        let dice = &mut Dice(seed);
        let other_pulls = dice.pick(&[0, 0, 0, 1, 1, 2]);
        let setting = Setting {
            other_pulls,
            is_stacked: other_pulls > 0 && dice.one_in(3),
            has_queue: dice.one_in(4),
            needs_approval: dice.one_in(4),
            is_terse: dice.one_in(3),
        };
        let pulls = other_pulls + 1;
        // Most pull requests start with work, so that there is something to interrupt.
        let opening = |act| Move { step: 0, moment: Moment::Any, act };
        let mut moves: Vec<_> = (0..dice.below(4)).map(|_| opening(event(dice, pulls))).collect();
        // Moves come in bursts, since one fault alone is seldom the one that was not thought of.
        for _ in 0..1 + dice.below(6) {
            let step = dice.below(50 + 25 * pulls);
            let moment = dice.pick(&[Moment::Any, Moment::Any, Moment::Write, Moment::AfterWrite]);
            for _ in 0..1 + dice.below(4) {
                let step = step + dice.pick(&[0, 0, 1, 3]);
                let act = match dice.below(10) {
                    0..4 => event(dice, pulls),
                    4..8 => Act::Fault(fault(dice)),
                    _ => rival(dice),
                };
                moves.push(Move { step, moment, act });
            }
        }
        moves.sort_by_key(|it| it.step);
        Self { setting, moves, sabotage: None }
    }
}

fn event(dice: &mut Dice, pulls: u32) -> Act {
    use Conclusion::{Cancelled, Failure, Novel, Stale, Success};
    let event = match dice.below(40) {
        0..6 => Event::Push(dice.pick(&[Success, Failure])),
        6..10 => Event::Rerun(dice.pick(&[Success, Success, Failure, Cancelled, Stale, Novel])),
        10..17 => Event::Thread(Reviewer::Bot),
        17..19 => Event::Thread(Reviewer::Maintainer),
        19 => Event::Thread(Reviewer::Stranger),
        20..23 => Event::FollowUp,
        23..26 => Event::Edit,
        26..29 => Event::Remark,
        29 => Event::RequestChanges,
        30 => Event::Approve,
        31 => Event::ToggleDraft,
        32..35 => Event::MoveBase,
        35 => Event::Conflict,
        36..39 => Event::Eject,
        _ => dice.pick(&[Event::Dequeue, Event::Close]),
    };
    Act::Event(1 + dice.below(pulls), event)
}

fn fault(dice: &mut Dice) -> Fault {
    use Gap::{Activity, Checks, HeadChecks, Mergeability, Policy, Rules, Stack, Threads};
    let gaps = [Checks, HeadChecks, Activity, Threads, Rules, Policy, Mergeability, Stack];
    match dice.below(16) {
        0..2 => Fault::Timeout,
        2 => Fault::Outage(dice.pick(&[2, 20, 300])),
        3 => Fault::RateLimit(dice.pick(&[2, 60, 900])),
        4..7 => Fault::LostReply,
        7..10 => Fault::Partial(dice.pick(&gaps), 1 + dice.below(5)),
        10..13 => Fault::Stale(1 + dice.below(5), 1 + dice.below(4) as usize),
        13 => Fault::Kill,
        _ => dice.pick(&[Fault::Kill, Fault::KillAfterWrite, Fault::KillAfterWrite]),
    }
}

fn rival(dice: &mut Dice) -> Act {
    use Program::{Classify, Comment, Loop, LoopOnce, Merge};
    Act::Rival(
        dice.pick(&[0, 1]),
        dice.pick(&[Loop, LoopOnce, LoopOnce, Merge, Merge, Comment, Classify]),
    )
}
