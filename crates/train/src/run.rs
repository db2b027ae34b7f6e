//! Every base in turn, and for how long to go on.

use std::collections::BTreeMap;
use std::time::Duration;

use drover_facts::{PrNumber, PrState, Sha};
use drover_forge::PrSummary;
use drover_gate::{GateError, Judgement};
use drover_shepherd::{Landing, Status};

use crate::board::Board;
use crate::error::TrainError;
use crate::membership::Alone;
use crate::report::TrainReport;
use crate::step::Next;
use crate::train::Train;
use crate::verdict::{Tested, settle};

/// A lease outlives this many pauses, so that another machine soon goes on after a kill.
const PAUSES_IN_A_TERM: u32 = 4;
const SHORTEST_TERM: Duration = Duration::from_secs(15);
/// A base that moves at every look must not keep one pass going for ever.
const STEPS_FOR_EACH: usize = 4;

/// The batches that a base waits for, and its tip.
type Awaited = (String, Sha, Vec<(PrNumber, Sha)>);

impl Train<'_> {
    /// Takes the pull requests as far as they can go within the time allowed.
    pub fn run(&self, numbers: &[PrNumber]) -> TrainReport {
        let (clock, mut board) = (self.member_gate.clock(), Board::of(numbers));
        let started = clock.now();
        let time_left = || self.options.watch.saturating_sub(clock.since(started));
        loop {
            let awaited = self.pass(numbers, &mut board);
            if self.is_dry_run()
                || time_left().is_zero()
                || !numbers.iter().any(|it| board.can_move(*it))
            {
                break;
            }
            clock.sleep(self.forge.next_look(self.options.interval).min(time_left()));
            // Only the batches are read while they run, however large the fleet.
            while !time_left().is_zero()
                && awaited.as_ref().is_some_and(|it| it.iter().all(|it| self.is_running(it)))
            {
                clock.sleep(self.forge.next_look(self.options.interval).min(time_left()));
            }
        }
        if !self.is_dry_run()
            && let Err(error) = self.sweep(&mut board)
        {
            self.say(&format!("an old batch may be left: {error}"));
        }
        board.memories.keys().for_each(|base| self.git.release(base));
        let landings = numbers.iter().filter_map(|number| board.landings.remove(number)).collect();
        TrainReport { landings, batches: board.batches, misuse: self.member_gate.misuse().err() }
    }

    /// Steps until it would have to wait. It gives the batches, if it waits for nothing else.
    fn pass(&self, numbers: &[PrNumber], board: &mut Board) -> Option<Vec<Awaited>> {
        for _ in 0..=numbers.len() * STEPS_FOR_EACH {
            let (mut awaited, mut has_moved, mut waits_for_more) = (Vec::new(), false, false);
            for (base, judgements) in self.survey(numbers, board) {
                match self.step_under_lease(board, &base, &judgements) {
                    Ok(Next::Again) => has_moved = true,
                    Ok(Next::Await(tip, batches)) => awaited.push((base, tip, batches)),
                    Ok(Next::Later) => waits_for_more = true,
                    Ok(Next::Lane(alone)) => {
                        has_moved |= self.go_alone(board, &judgements, &alone);
                        waits_for_more |=
                            judgements.iter().any(|it| board.can_move(it.facts.number));
                    }
                    Err(error) => {
                        waits_for_more = true;
                        let open: Vec<_> = judgements
                            .iter()
                            .filter(|it| board.can_move(it.facts.number))
                            .collect();
                        open.into_iter()
                            .for_each(|it| board.report(it, error.status(), error.to_string()));
                    }
                }
            }
            if !has_moved {
                return Some(awaited).filter(|it| !waits_for_more && !it.is_empty());
            }
        }
        None
    }

    /// By base, in the order given. A base whose members are all done is kept, to be tidied.
    fn survey(&self, numbers: &[PrNumber], board: &mut Board) -> BTreeMap<String, Vec<Judgement>> {
        let due = numbers.iter().filter(|number| board.can_move(**number));
        let due: Vec<PrSummary> = due.map(|number| (*number).into()).collect();
        let mut bases: BTreeMap<_, Vec<Judgement>> =
            board.memories.keys().map(|base| (base.clone(), Vec::new())).collect();
        board.unread.clear();
        self.forge.read_each(&due, &mut |number, facts| match facts
            .map_err(GateError::from)
            .and_then(|facts| self.member_gate.judge(facts))
        {
            Ok(judgement) => {
                bases.entry(judgement.facts.base_ref.clone()).or_default().push(judgement)
            }
            Err(error) => {
                board.unread.extend(error.is_transient().then_some(number));
                let error = TrainError::from(error);
                board
                    .landings
                    .insert(number, Landing::unread(number, error.status(), error.to_string()));
            }
        });
        let place = |it: &Judgement| numbers.iter().position(|number| *number == it.facts.number);
        bases.values_mut().for_each(|judgements| judgements.sort_by_key(place));
        bases
    }

    fn step_under_lease(
        &self,
        board: &mut Board,
        base: &str,
        judgements: &[Judgement],
    ) -> Result<Next, TrainError> {
        if judgements.iter().any(|judgement| judgement.facts.has_merge_queue) {
            return Ok(Next::Lane(
                judgements.iter().map(|it| (it.facts.number, Alone::Queue)).collect(),
            ));
        }
        board.memory(base);
        self.hold(base)?;
        self.step(board, base, judgements)
    }

    /// Hands the lane all that is left of a base's pull requests, and says whether any merged.
    fn go_alone(
        &self,
        board: &mut Board,
        judgements: &[Judgement],
        alone: &[(PrNumber, Alone)],
    ) -> bool {
        let left = judgements.iter().map(|it| it.facts.number).filter(|it| board.can_move(*it));
        let (mut left, mut has_merged) = (Vec::from_iter(left), false);
        if self.options.leaves_the_rest {
            left.iter().for_each(|number| _ = board.landings.remove(number));
            return false;
        }
        let reason = |number| {
            alone.iter().find(|it| it.0 == number).map(|it| format!("it goes alone: {}", it.1))
        };
        // The lane would move a head, and so land one that nobody has approved.
        let is_pinned =
            |it: &&Judgement| self.options.approved.is_some() && it.facts.state == PrState::Open;
        for pinned in judgements.iter().filter(is_pinned) {
            let number = pinned.facts.number;
            if left.extract_if(.., |it| *it == number).count() > 0 {
                let why = reason(number)
                    .unwrap_or("it is not ready at the head that was approved".to_owned());
                board.report(pinned, Status::Blocked, format!("{why}; next: merge it by itself"));
            }
        }
        for mut landing in self.quiet_lane().advance(&left) {
            landing.notes.extend(reason(landing.number));
            self.lane.tell(&landing);
            has_merged |= landing.status == Status::Merged && !self.is_dry_run();
            board.landings.insert(landing.number, landing);
        }
        has_merged
    }

    fn is_running(&self, (base, tip, batches): &Awaited) -> bool {
        let read = |(number, commit): &(PrNumber, Sha)| {
            let Judgement { facts, readiness, .. } = self.batch_gate.read(*number).ok()?;
            facts.base_sha.is_none_or(|live| live == *tip).then(|| Tested::of(&readiness, commit))
        };
        let results: Option<Vec<_>> = batches.iter().map(read).collect();
        let is_pending = |results: Vec<Tested>| {
            settle(&results).is_err_and(|it| matches!(results[it], Tested::Pending(_)))
        };
        self.hold(base).is_ok() && results.is_some_and(is_pending)
    }

    pub(crate) fn hold(&self, base: &str) -> Result<(), TrainError> {
        match self.is_dry_run() {
            true => Ok(()),
            false => {
                self.git.hold(base, (self.options.interval * PAUSES_IN_A_TERM).max(SHORTEST_TERM))
            }
        }
    }
}
