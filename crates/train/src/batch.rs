//! A batch on the forge: finding it, opening it and removing it.

use std::collections::BTreeSet;

use drover_classify::Outcome;
use drover_facts::{BATCH_BRANCHES, PrNumber, PrState, listed};
use drover_forge::{NewPull, Scope, WritePolicy, open_pull_once, write_and_confirm};
use drover_gate::Judgement;

use crate::board::Board;
use crate::error::TrainError;
use crate::git::{Branch, Built};
use crate::record::{Record, base_of, folder};
use crate::report::BatchResult;
use crate::search::Member;
use crate::train::Train;

/// A branch that a train pushed.
pub(crate) struct Batch {
    pub(crate) branch: Branch,
    /// `None` once somebody else has pushed to it.
    pub(crate) record: Option<Record>,
    /// Its latest pull request, unless a kill came before that was opened.
    pub(crate) pull: Option<Judgement>,
}

impl Batch {
    pub(crate) fn number(&self) -> Option<PrNumber> {
        self.pull.as_ref().map(|pull| pull.facts.number)
    }

    pub(crate) fn state(&self) -> Option<PrState> {
        self.pull.as_ref().map(|pull| pull.facts.state)
    }

    pub(crate) fn members(&self) -> &[Member] {
        self.record.as_ref().map_or(&[], |record| &record.members)
    }
}

impl Train<'_> {
    /// Our batches for a base, shortest first. A branch is ours if we opened its pull request, or
    /// if it has none and carries a record.
    pub(crate) fn batches(&self, base: &str) -> Result<Vec<Batch>, TrainError> {
        let mut batches = Vec::new();
        // The folder of `release` holds that of `release/1`.
        let branches = self.git.branches(&folder(base))?.into_iter();
        for branch in branches.filter(|it| base_of(&it.name) == Some(base)) {
            let number = self.forge.find_by_branch(None, &branch.name)?;
            let pull = number.map(|number| self.batch_gate.read(number)).transpose()?;
            let record = Record::read(&branch.message);
            if pull.as_ref().map_or(record.is_some(), |pull| pull.facts.by_viewer) {
                batches.push(Batch { branch, record, pull });
            }
        }
        batches.sort_by_key(|batch| batch.members().len());
        Ok(batches)
    }

    /// Removes our batches that have no open member, on the bases that this run has not seen.
    /// Nothing else leads to them, as after a kill that follows the last merge.
    pub(crate) fn sweep(&self, board: &mut Board) -> Result<(), TrainError> {
        let branches = self.git.branches(BATCH_BRANCHES)?;
        let mut bases: BTreeSet<_> = branches.iter().filter_map(|it| base_of(&it.name)).collect();
        bases.retain(|base| !board.memories.contains_key(*base));
        for base in bases {
            for batch in self.batches(base)? {
                if self.has_ended(&batch)? {
                    board.memory(base);
                    self.hold(base)?;
                    self.record_merges(board, base, batch.members(), &batch.branch.tip.id)?;
                    self.remove(board, base, &batch)?;
                }
            }
        }
        Ok(())
    }

    fn has_ended(&self, batch: &Batch) -> Result<bool, TrainError> {
        for member in batch.members() {
            if self.forge.pull_request(member.number, Scope::Conversation)?.state == PrState::Open {
                return Ok(false);
            }
        }
        Ok(!batch.members().is_empty())
    }

    /// Pushes a batch and opens it. One of `earlier` that has its name is pushed to instead, which
    /// makes any CI run again.
    pub(crate) fn publish(
        &self,
        board: &mut Board,
        base: &str,
        built: &Built,
        earlier: &mut Vec<Batch>,
    ) -> Result<Batch, TrainError> {
        let record = Record::new(built.members(), board.memory(base).clone());
        let (name, message) = (record.branch(base, &built.base.id), record.message(base));
        let same = earlier.extract_if(.., |batch| batch.branch.name == name).next();
        let old = same.as_ref().map(|batch| &batch.branch.tip);
        let top = old.filter(|tip| tip.tree == built.top().tree).unwrap_or(built.top());
        let tip = self.git.push(&name, old.map(|tip| &tip.id), top, &message)?;
        let pull =
            same.and_then(|batch| batch.pull).filter(|pull| pull.facts.state == PrState::Open);
        let mut batch = Batch { branch: Branch { name, tip, message }, record: Some(record), pull };
        self.open(base, &mut batch)?;
        let members = batch.members().iter().map(|member| format!("#{}", member.number));
        let members = Some(listed(members, 8)).filter(|names| !names.is_empty());
        let number = batch.number().unwrap_or_default();
        self.say(&format!("testing {} as #{number}", members.as_deref().unwrap_or(base)));
        Ok(batch)
    }

    /// Gives a batch its pull request, if it has none.
    pub(crate) fn open(&self, base: &str, batch: &mut Batch) -> Result<(), TrainError> {
        let (None, Some(record)) = (&batch.pull, &batch.record) else { return Ok(()) };
        let (branch, title, body) =
            (batch.branch.name.clone(), record.title(base), record.description());
        let pull = NewPull { branch, base: base.to_owned(), title, body, ..NewPull::default() };
        let number = open_pull_once(self.forge, self.batch_gate.clock(), &pull)?;
        batch.pull = Some(self.batch_gate.read(number)?);
        Ok(())
    }

    /// Cancels its runs, closes its pull request, and last deletes the branch by which it is found.
    pub(crate) fn remove(
        &self,
        board: &mut Board,
        base: &str,
        batch: &Batch,
    ) -> Result<(), TrainError> {
        if let Some(Judgement { facts, readiness, .. }) =
            batch.pull.as_ref().filter(|it| it.facts.state == PrState::Open)
        {
            let running = readiness.checks.iter().filter(|check| check.outcome == Outcome::Pending);
            let runs: BTreeSet<_> = running.filter_map(|check| check.run_id).collect();
            // A run that goes on only wastes a runner.
            runs.into_iter().for_each(|run| _ = self.forge.cancel_run(run));
            let is_closed = |_: Result<&(), &_>| {
                let facts = self.forge.pull_request(facts.number, Scope::Conversation)?;
                Ok((facts.state != PrState::Open).then_some(()))
            };
            let close = || self.forge.close_pull(facts.number);
            write_and_confirm(WritePolicy::IMMEDIATE, self.batch_gate.clock(), close, is_closed)?;
        }
        board.note_batch(batch.number(), base, batch.members(), BatchResult::Dropped);
        self.git.delete(&batch.branch)
    }
}
