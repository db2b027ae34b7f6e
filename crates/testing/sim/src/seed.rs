//! Makes a history from a seed. A change here gives every seed another meaning.

use crate::dice::Dice;
use crate::event::{Conclusion, Event, Hold, LocalWork, Reviewer};
use crate::history::{Act, Fault, Gap, History, Moment, Move, Program, Setting};

impl History {
    /// The history of a seed. Every fifth is a train's.
    pub fn from_seed(seed: u64) -> Self {
        let dice = &mut Dice(seed);
        let has_train = seed % 5 == 4;
        let setting = if has_train { fleet(dice) } else { few(dice) };
        let event = if has_train { event_in_fleet } else { event };
        let pulls = setting.other_pulls + 1;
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
                    _ => rival(dice, has_train),
                };
                moves.push(Move { step, moment, act });
            }
        }
        for _ in 0..if setting.has_clone { 1 + dice.below(3) } else { 0 } {
            use LocalWork::{Commit, Draft, Output, Secret};
            let work = Event::Work(dice.pick(&[Commit, Draft, Secret, Output]));
            let work = Act::Event(1 + dice.below(pulls), work);
            let act = dice.pick(&[work, work, Act::Rival(0, Program::Teardown)]);
            moves.push(Move { step: dice.below(40 * pulls), moment: Moment::Any, act });
        }
        moves.sort_by_key(|it| it.step);
        Self { setting, moves, sabotage: None }
    }
}

fn few(dice: &mut Dice) -> Setting {
    let other_pulls = dice.pick(&[0, 0, 0, 1, 1, 2]);
    Setting {
        other_pulls,
        is_stacked: other_pulls > 0 && dice.one_in(3),
        has_queue: dice.one_in(4),
        needs_approval: dice.one_in(4),
        is_terse: dice.one_in(3),
        is_coordinated: dice.one_in(4),
        // Real git costs many times what the rest of a history does.
        has_clone: dice.one_in(100),
        ..Setting::default()
    }
}

fn fleet(dice: &mut Dice) -> Setting {
    Setting {
        has_train: true,
        other_pulls: 1 + dice.below(5),
        is_terse: dice.one_in(2),
        is_strict: dice.one_in(3),
        is_parallel: dice.one_in(4),
        ..Setting::default()
    }
}

fn event_in_fleet(dice: &mut Dice, pulls: u32) -> Act {
    use Conclusion::{Failure, Success};
    let event = match dice.below(24) {
        0..4 => Event::Spoil,
        4..7 => Event::Clash(1 + dice.below(pulls)),
        7..10 => Event::Flake,
        10..13 => Event::Push(dice.pick(&[Success, Success, Failure])),
        13..17 => Event::Hold(dice.pick(&[Hold::Label, Hold::Title, Hold::Comment])),
        17 => Event::Lift,
        18..21 => Event::MoveBase,
        21 => Event::BreakBase(dice.pick(&[30, 120, 600])),
        _ => dice.pick(&[Event::Conflict, Event::Close, Event::ToggleDraft, Event::Rerun(Failure)]),
    };
    Act::Event(1 + dice.below(pulls), event)
}

fn event(dice: &mut Dice, pulls: u32) -> Act {
    use Conclusion::{Cancelled, Failure, NeverStarts, Novel, Skipped, Stale, Success};
    let event = match dice.below(49) {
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
        39 => dice.pick(&[Event::Dequeue, Event::Close]),
        40..44 => Event::Hold(dice.pick(&[Hold::Label, Hold::Title, Hold::Comment])),
        44 => Event::Lift,
        45..47 => Event::BreakBase(dice.pick(&[30, 120, 600])),
        _ => Event::Push(dice.pick(&[Skipped, NeverStarts])),
    };
    Act::Event(1 + dice.below(pulls), event)
}

fn fault(dice: &mut Dice) -> Fault {
    use Gap::*;
    let gaps = [
        Checks,
        HeadChecks,
        Activity,
        Threads,
        Rules,
        Policy,
        Mergeability,
        Stack,
        Labels,
        Timeline,
    ];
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

fn rival(dice: &mut Dice, has_train: bool) -> Act {
    use Program::{Classify, Comment, Loop, LoopOnce, Merge, Train};
    let programs = [Loop, LoopOnce, LoopOnce, Merge, Merge, Comment, Classify];
    let programs: &[_] = if has_train { &[Train, Train, Train, Merge] } else { &programs };
    Act::Rival(dice.pick(&[0, 1]), dice.pick(programs))
}
