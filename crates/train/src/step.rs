//! One step of one base's train: read the batches, act on their result, and build the next.

use drover_facts::{PrNumber, PrState, Sha};
use drover_gate::Judgement;
use drover_shepherd::Status;

use crate::batch::Batch;
use crate::board::{Board, Fleet};
use crate::ejection::named_by;
use crate::error::TrainError;
use crate::git::Built;
use crate::landing::Landed;
use crate::membership::Alone;
use crate::report::BatchResult;
use crate::search::{Blame, Member};
use crate::train::Train;
use crate::verdict::{Settled, Tested, has_checks, have_passed, settle};

/// What a step leaves to do.
pub(crate) enum Next {
    /// Something has changed, so read everything again.
    Again,
    /// Wait for these batches, each by its pull request and its commit, while the base is at this tip.
    Await(Sha, Vec<(PrNumber, Sha)>),
    /// Look at everything again after a pause.
    Later,
    /// No batch is left. These were not ready, or go alone for the reason given.
    Lane(Vec<(PrNumber, Alone)>),
}

impl Train<'_> {
    pub(crate) fn step(
        &self,
        board: &mut Board,
        base: &str,
        judgements: &[Judgement],
    ) -> Result<Next, TrainError> {
        let mut batches = self.batches(base)?;
        let round = |batch: &Batch| batch.record.as_ref().map(|record| record.memory.round);
        let latest = batches.iter().filter_map(round).max();
        let is_live = |batch: &Batch| {
            latest.is_some()
                && round(batch) == latest
                && !board.spent.contains(&batch.branch.tip.id)
        };
        let mut live: Vec<_> = batches.extract_if(.., |batch| is_live(batch)).collect();
        if let Some(record) = live.first().and_then(|batch| batch.record.as_ref())
            && record.memory.round > board.memory(base).round
        {
            *board.memory(base) = record.memory.clone();
        }
        let mut fleet = self.sort(board, base, judgements)?;
        if self.is_dry_run() {
            return self.rehearse(board, &mut fleet);
        }
        if let Some(next) = self.follow(board, &fleet, &mut live, &mut batches)? {
            return Ok(next);
        }
        batches.append(&mut live);
        let next = self.build(board, &mut fleet, &mut batches)?;
        batches.iter().try_for_each(|batch| self.remove(board, base, batch))?;
        Ok(next)
    }

    /// Acts on the latest round. `None` if none of its batches holds what would land now.
    fn follow(
        &self,
        board: &mut Board,
        fleet: &Fleet<'_>,
        live: &mut Vec<Batch>,
        older: &mut Vec<Batch>,
    ) -> Result<Option<Next>, TrainError> {
        let base = fleet.base;
        if live.iter().flat_map(Batch::members).any(|member| board.unread.contains(&member.number))
        {
            fleet.report(
                board,
                &fleet.queue,
                Status::Waiting,
                "a member of the batch could not be read",
            );
            return Ok(Some(Next::Later));
        }
        let mut standing = Vec::new();
        for mut batch in std::mem::take(live) {
            if let Some(merged) =
                batch.pull.as_ref().filter(|pull| pull.facts.state == PrState::Merged)
            {
                let commit = merged.facts.merge_commit_sha.as_ref().unwrap_or(&batch.branch.tip.id);
                self.record_merges(board, base, batch.members(), commit)?;
                board.memory(base).green_tree = Some(batch.branch.tip.tree.clone());
                board.spent.push(batch.branch.tip.id.clone());
                return Ok(Some(Next::Again));
            }
            let mut absent = batch.members().to_vec();
            absent.retain(|it| !board.asked.contains(&it.number));
            self.record_merges(board, base, &absent, &fleet.tip.id)?;
            // The tree tells whether a member that is missing has merged, or has dropped out.
            let left: Vec<_> =
                batch.members().iter().filter(|it| fleet.queue.contains(it)).cloned().collect();
            let built = Built::of(self.git, &fleet.tip, &left)?;
            if built.top().tree == batch.branch.tip.tree
                && built.merges.len() == left.len()
                && batch.state() != Some(PrState::Closed)
            {
                self.open(base, &mut batch)?;
                standing.push((batch, built));
            } else {
                live.push(batch);
            }
        }
        if standing.is_empty() {
            return Ok(None);
        }
        older
            .drain(..)
            .chain(live.drain(..))
            .try_for_each(|batch| self.remove(board, base, &batch))?;
        let tested = |(batch, _): &(Batch, Built)| match &batch.pull {
            Some(pull) => match Tested::of(&pull.readiness, &batch.branch.tip.id) {
                // The gate may accept a head with no checks, and every batch starts with none.
                Tested::Green if !has_checks(&pull.readiness) && fleet.runs_ci(batch.members()) => {
                    Tested::Pending("CI ran on its members, and has yet to start on it".to_owned())
                }
                tested => tested,
            },
            None => Tested::Pending("it is not yet open".to_owned()),
        };
        let results: Vec<_> = standing.iter().map(tested).collect();
        let (place, status, why) = match settle(&results) {
            Ok(settled) => match self.conclude(board, fleet, &standing, settled)? {
                Some(pause) => pause,
                // A refusal has just shown that the batch must merge as a whole. Its result stands.
                None if board.memory(base).is_strict && !fleet.is_strict => {
                    return Ok(Some(Next::Again));
                }
                None => {
                    board.spent.extend(standing.into_iter().map(|(batch, _)| batch.branch.tip.id));
                    return Ok(Some(Next::Again));
                }
            },
            Err(place) => match &results[place] {
                Tested::Paused(status, why) => {
                    (place, *status, format!("the train is paused: {why}"))
                }
                Tested::Pending(why) => {
                    let batches: Vec<_> = standing.into_iter().map(|(batch, _)| batch).collect();
                    return Ok(Some(self.await_all(board, fleet, &batches, why)));
                }
                Tested::Green | Tested::Red => return Ok(Some(Next::Again)),
            },
        };
        let number = standing[place].0.number().unwrap_or_default();
        fleet.report(board, &fleet.queue, status, &format!("batch #{number}: {why}"));
        Ok(Some(Next::Later))
    }

    /// Lands the green batch and draws the lesson of the red one; or says which pauses the train, and why.
    fn conclude(
        &self,
        board: &mut Board,
        fleet: &Fleet<'_>,
        round: &[(Batch, Built)],
        Settled { green, red }: Settled,
    ) -> Result<Option<(usize, Status, String)>, TrainError> {
        let mut landed: &[(Member, _)] = &[];
        if let Some(place) = green {
            let (batch, built) = &round[place];
            if !board.passed.contains(&built.top().tree) {
                board.passed.push(built.top().tree.clone());
                board.note_batch(batch.number(), fleet.base, batch.members(), BatchResult::Passed);
                self.say(&format!("#{} passed", batch.number().unwrap_or_default()));
            }
            match self.land(board, fleet, built, batch.pull.as_ref())? {
                Landed::Whole => landed = &built.merges,
                Landed::Later(status, why) => return Ok(Some((place, status, why))),
                Landed::CutShort => return Ok(None),
            }
        }
        let Some((place, Some(pull))) = red.map(|place| (place, &round[place].0.pull)) else {
            return Ok(None);
        };
        if let Some(outage) = (self.options.outage)(&pull.facts) {
            return Ok(Some((place, Status::Waiting, format!("the train is paused: {outage}"))));
        }
        let (batch, built) = &round[place];
        let mut members = built.members();
        members.retain(|member| landed.iter().all(|(other, _)| other != member));
        let failures = self.failures(pull);
        let is_base_green = green.is_some() || self.is_base_green(board, fleet);
        let (mut search, named) =
            (board.memory(fleet.base).search.clone(), named_by(&failures, fleet, &members));
        match search.failed(&members, &built.top().tree, is_base_green, named) {
            Blame::Base => {
                return Ok(Some((
                    place,
                    Status::Waiting,
                    format!("the train is paused: {} fails by itself", fleet.base),
                )));
            }
            Blame::Member(member) => self.eject(board, fleet, &member, &failures)?,
            Blame::Nobody => self.say(&format!("#{} failed", pull.facts.number)),
        }
        board.memory(fleet.base).search = search;
        board.note_batch(batch.number(), fleet.base, batch.members(), BatchResult::Failed);
        Ok(None)
    }

    /// Pushes the next round, if there is one.
    fn build(
        &self,
        board: &mut Board,
        fleet: &mut Fleet<'_>,
        earlier: &mut Vec<Batch>,
    ) -> Result<Next, TrainError> {
        let round = self.plan(board, fleet)?;
        if round.is_empty() {
            return Ok(Next::Lane(fleet.alone.clone()));
        }
        let has_passed =
            |built: &&Built| !built.merges.is_empty() && board.passed.contains(&built.top().tree);
        if let Some(built) = round.iter().rev().find(has_passed).filter(|_| !fleet.is_strict) {
            return Ok(match self.land(board, fleet, built, None)? {
                Landed::Later(..) => Next::Later,
                Landed::Whole | Landed::CutShort => Next::Again,
            });
        }
        board.memory(fleet.base).round += 1;
        let publish = |built| self.publish(board, fleet.base, built, earlier);
        let batches = round.iter().map(publish).collect::<Result<Vec<_>, _>>()?;
        Ok(self.await_all(board, fleet, &batches, "it has just been pushed"))
    }

    /// Builds the batches that the search asks for, less whoever conflicts.
    fn plan(&self, board: &mut Board, fleet: &mut Fleet<'_>) -> Result<Vec<Built>, TrainError> {
        loop {
            let memory = board.memory(fleet.base).clone();
            if let [only] = &fleet.queue[..]
                && !(memory.is_cut_short
                    || memory.search.suspects(only)
                    || self.is_ejected(fleet, only))
            {
                fleet.alone.push((only.number, Alone::Single));
                fleet.queue.clear();
            }
            let is_base_green = fleet.queue.iter().any(|it| memory.search.suspects(it))
                && self.is_base_green(board, fleet);
            let wanted = memory.search.next(&fleet.queue, is_base_green, fleet.limits);
            let waiting = fleet.queue.len();
            self.drop_squashed_children(board, fleet, wanted.last().map_or(&[], Vec::as_slice))?;
            if fleet.queue.len() < waiting {
                continue;
            }
            let build = |members: &Vec<Member>| Built::of(self.git, &fleet.tip, members);
            let mut round = wanted.iter().map(build).collect::<Result<Vec<_>, _>>()?;
            let mut missing = wanted.last().cloned().unwrap_or_default();
            missing.retain(|member| {
                round.last().is_some_and(|built| !built.members().contains(member))
            });
            self.drop_conflicts(board, fleet, &missing)?;
            if fleet.queue.len() == waiting {
                round.dedup();
                return Ok(round);
            }
        }
    }

    /// Reports the batches that would be built if all passed.
    fn rehearse(&self, board: &mut Board, fleet: &mut Fleet<'_>) -> Result<Next, TrainError> {
        while let Some(built) =
            self.plan(board, fleet)?.pop().filter(|built| !built.merges.is_empty())
        {
            let members = built.members();
            board.note_batch(None, fleet.base, &members, BatchResult::Planned);
            board.memory(fleet.base).search.landed(&members);
            let detail = format!("would be tested in batch {}, and merged", board.batches.len());
            fleet.report(board, &members, Status::Ready, &detail);
            fleet.queue.retain(|member| !members.contains(member));
            fleet.tip = built.top().clone();
            let left = fleet.queue.clone();
            self.drop_conflicts(board, fleet, &left)?;
        }
        Ok(Next::Lane(fleet.alone.clone()))
    }

    fn await_all(
        &self,
        board: &mut Board,
        fleet: &Fleet<'_>,
        batches: &[Batch],
        why: &str,
    ) -> Next {
        fleet.report(board, &fleet.queue, Status::Waiting, "it waits for the next batch");
        for batch in batches.iter().rev() {
            let detail =
                format!("it is being tested in #{}: {why}", batch.number().unwrap_or_default());
            fleet.report(board, batch.members(), Status::Waiting, &detail);
            board.note_batch(batch.number(), fleet.base, batch.members(), BatchResult::Testing);
        }
        let awaited =
            batches.iter().filter_map(|batch| Some((batch.number()?, batch.branch.tip.id.clone())));
        Next::Await(fleet.tip.id.clone(), awaited.collect())
    }

    /// Whether this train has tested the base's tree, or the base's own checks have passed.
    fn is_base_green(&self, board: &mut Board, fleet: &Fleet<'_>) -> bool {
        board.memory(fleet.base).green_tree.as_ref() == Some(&fleet.tip.tree)
            || fleet.judgements.first().is_some_and(|it| {
                self.forge.checks_of(&fleet.tip.id).is_ok_and(|checks| have_passed(checks, it))
            })
    }

    fn is_ejected(&self, fleet: &Fleet<'_>, member: &Member) -> bool {
        fleet
            .judgement(member.number)
            .is_some_and(|it| drover_classify::ejection(&it.facts).is_some())
    }
}
