//! What one run knows: where each pull request stands, and who may ride.

use std::collections::BTreeMap;

use drover_classify::ejection;
use drover_facts::{PrNumber, Sha, listed};
use drover_gate::{Judgement, TrainSettings};
use drover_shepherd::{Landing, MergeStep, Status, next_step};

use crate::error::TrainError;
use crate::git::{Commit, Merged};
use crate::membership::{self, Alone};
use crate::record::Memory;
use crate::report::{BatchReport, BatchResult};
use crate::search::Member;
use crate::train::Train;
use crate::verdict::has_checks;

/// How many landed members an ejection's comment may name.
const REMEMBERED: usize = 25;

/// What one run has found out. The forge holds all that a later run needs.
#[derive(Default)]
pub(crate) struct Board {
    /// Those that this run is to land.
    pub(crate) asked: Vec<PrNumber>,
    pub(crate) landings: BTreeMap<PrNumber, Landing>,
    pub(crate) batches: Vec<BatchReport>,
    /// By base.
    pub(crate) memories: BTreeMap<String, Memory>,
    /// The commits of the batches whose results have been acted on.
    pub(crate) spent: Vec<Sha>,
    /// The trees that have passed.
    pub(crate) passed: Vec<Sha>,
    /// Whether each member that has been asked about stands on a squashed pull request.
    has_squashed_parent: Vec<(Member, bool)>,
    /// Those whose last reading failed in a way that may pass.
    pub(crate) unread: Vec<PrNumber>,
}

/// The pull requests into one base, as they stand at one tip.
pub(crate) struct Fleet<'a> {
    pub(crate) base: &'a str,
    pub(crate) tip: Commit,
    pub(crate) judgements: &'a [Judgement],
    pub(crate) limits: TrainSettings,
    pub(crate) is_strict: bool,
    /// Those that may ride, in order.
    pub(crate) queue: Vec<Member>,
    /// The paths that each of those changes.
    pub(crate) paths: BTreeMap<PrNumber, Vec<String>>,
    pub(crate) alone: Vec<(PrNumber, Alone)>,
}

impl Board {
    pub(crate) fn memory(&mut self, base: &str) -> &mut Memory {
        self.memories.entry(base.to_owned()).or_default()
    }

    pub(crate) fn report(
        &mut self,
        judgement: &Judgement,
        status: Status,
        detail: impl Into<String>,
    ) {
        let mut landing = Landing::of(judgement.facts.clone(), status, detail);
        landing.blockers.clone_from(&judgement.readiness.blockers);
        self.landings.insert(landing.number, landing);
    }

    pub(crate) fn can_move(&self, number: PrNumber) -> bool {
        self.landings.get(&number).is_none_or(|landing| landing.status.may_move())
    }

    pub(crate) fn of(numbers: &[PrNumber]) -> Self {
        Self { asked: numbers.to_vec(), ..Self::default() }
    }

    pub(crate) fn arrive(&mut self, base: &str, member: &Member, landing: Landing) {
        self.landings.insert(member.number, landing);
        let memory = self.memory(base);
        memory.search.landed(std::slice::from_ref(member));
        memory.landed.insert(0, member.number);
        memory.landed.truncate(REMEMBERED);
    }

    pub(crate) fn has_merged(&self, number: PrNumber) -> bool {
        self.landings.get(&number).is_some_and(|landing| landing.status == Status::Merged)
    }

    pub(crate) fn note_batch(
        &mut self,
        number: Option<PrNumber>,
        base: &str,
        members: &[Member],
        result: BatchResult,
    ) {
        let members = members.iter().map(|member| member.number).collect();
        let report = BatchReport { number, base: base.to_owned(), members, result };
        let is_same =
            |it: &&mut BatchReport| it.number == number && it.result == BatchResult::Testing;
        match self.batches.iter_mut().find(is_same) {
            Some(known) => *known = report,
            None if result == BatchResult::Dropped => {}
            None => self.batches.push(report),
        }
    }
}

impl Fleet<'_> {
    pub(crate) fn judgement(&self, number: PrNumber) -> Option<&Judgement> {
        self.judgements.iter().find(|judgement| judgement.facts.number == number)
    }

    /// Whether CI ran on any of a batch's members. The base by itself stands for the whole queue.
    pub(crate) fn runs_ci(&self, members: &[Member]) -> bool {
        let members = if members.is_empty() { &self.queue[..] } else { members };
        let mut judgements = members.iter().filter_map(|member| self.judgement(member.number));
        judgements.any(|it| has_checks(&it.readiness))
    }

    /// Says the same of each of these.
    pub(crate) fn report(
        &self,
        board: &mut Board,
        members: &[Member],
        status: Status,
        detail: &str,
    ) {
        let judgements = members.iter().filter_map(|member| self.judgement(member.number));
        judgements.for_each(|judgement| board.report(judgement, status, detail));
    }
}

impl Train<'_> {
    /// Sorts a base's pull requests, and reports each that no batch will hold.
    pub(crate) fn sort<'a>(
        &self,
        board: &mut Board,
        base: &'a str,
        judgements: &'a [Judgement],
    ) -> Result<Fleet<'a>, TrainError> {
        let memory = board.memory(base).clone();
        let is_strict = memory.is_strict
            || judgements
                .iter()
                .any(|it| membership::candidate(it).is_some() && membership::is_strict(it));
        let limits = judgements.first().map(|it| it.settings.train).unwrap_or_default();
        let (tip, (queue, paths, alone)) = (self.git.tip(base)?, Default::default());
        let mut fleet = Fleet { base, tip, judgements, limits, is_strict, queue, paths, alone };
        let mut candidates = Vec::new();
        for judgement in judgements {
            let (facts, ejected) = (&judgement.facts, ejection(&judgement.facts));
            let is_approved =
                |member: &Member| self.options.approved.is_none_or(|it| it.contains(member));
            let step = next_step(judgement, self.lane.options(), &[]);
            // A batch that merges as a whole would carry one in that the caller's options rule out.
            let is_barred = matches!(&step, MergeStep::Stop(status, _) if *status > Status::Waiting)
                && !membership::is_forge_stuck(&judgement.readiness);
            let member = membership::candidate(judgement).filter(|_| !is_barred);
            let Some(member) = member.filter(is_approved) else {
                match step {
                    // The lane has the last word on one that has merged or is in a queue.
                    MergeStep::Stop(status, detail) if status > Status::Queued => {
                        board.report(judgement, status, detail)
                    }
                    _ => board.report(judgement, Status::Waiting, "it waits for the batch to end"),
                }
                continue;
            };
            let is_excluded = memory.search.is_excluded(&member);
            if ejected.is_some() && (is_excluded || !self.options.are_named) {
                board.report(judgement, Status::Red, EJECTED);
            } else if is_excluded {
                board.report(
                    judgement,
                    Status::Blocked,
                    "the forge refused to merge it; next: ask pr-merge why",
                );
            } else if let Some(reason) = membership::by_facts(facts, is_strict) {
                fleet.alone.push((member.number, reason));
            } else {
                candidates.push((member, judgement));
            }
        }
        let members: Vec<_> = candidates.iter().map(|(member, _)| member.clone()).collect();
        let changes = self.git.changed_paths(&fleet.tip, &members)?;
        for ((member, judgement), paths) in candidates.into_iter().zip(changes) {
            match membership::by_paths(&paths).or_else(|| coupling(&fleet, judgement, &paths)) {
                Some(reason) => fleet.alone.push((member.number, reason)),
                None => {
                    fleet.paths.insert(member.number, paths);
                    fleet.queue.push(member);
                }
            }
        }
        for (number, reason) in &fleet.alone {
            let detail = format!("it goes alone, after the batches: {reason}");
            fleet
                .judgement(*number)
                .into_iter()
                .for_each(|it| board.report(it, Status::Waiting, &detail));
        }
        Ok(fleet)
    }

    /// Sends alone those of `members` whose plain merge would bring back what a squashed parent lost.
    pub(crate) fn drop_squashed_children(
        &self,
        board: &mut Board,
        fleet: &mut Fleet<'_>,
        members: &[Member],
    ) -> Result<(), TrainError> {
        for member in members {
            let Some(judgement) = fleet.judgement(member.number) else { continue };
            if board.has_squashed_parent.iter().all(|(known, _)| known != member) {
                let has_one = self.lane.find_squashed_parent(&mut judgement.facts.clone())?;
                board.has_squashed_parent.push((member.clone(), has_one));
            }
            if board.has_squashed_parent.contains(&(member.clone(), true)) {
                board.report(
                    judgement,
                    Status::Waiting,
                    format!("it goes alone: {}", Alone::SquashedParent),
                );
                fleet.alone.push((member.number, Alone::SquashedParent));
                fleet.queue.retain(|other| other != member);
            }
        }
        Ok(())
    }

    /// Takes those of `members` that conflict with the base itself out of the queue, and reports them.
    pub(crate) fn drop_conflicts(
        &self,
        board: &mut Board,
        fleet: &mut Fleet<'_>,
        members: &[Member],
    ) -> Result<(), TrainError> {
        for member in members {
            if let Merged::Conflict(paths) = self.git.merge(&fleet.tip, member)? {
                let cure = "merge the base in and resolve the conflicts";
                let detail = format!(
                    "conflicts: with {} in {}; next: {cure}",
                    fleet.base,
                    listed(&paths, 5)
                );
                fleet.report(board, std::slice::from_ref(member), Status::Conflict, &detail);
                fleet.queue.retain(|other| other != member);
            }
        }
        Ok(())
    }
}

pub(crate) const EJECTED: &str = "it failed twice by itself on top of the base, and has a comment with the log; next: push a fix";

/// The earlier member that it is coupled to.
fn coupling(fleet: &Fleet<'_>, judgement: &Judgement, paths: &[String]) -> Option<Alone> {
    let coupled = &judgement.settings.merge.coupled;
    let ours = Some(coupled.touched_by(paths)).filter(|patterns| !patterns.is_empty())?;
    fleet.paths.iter().find_map(|(number, theirs)| {
        let shared =
            coupled.touched_by(theirs).into_iter().find(|pattern| ours.contains(pattern))?;
        Some(Alone::Coupled(*number, shared.to_owned()))
    })
}
