//! Takes a batch that has passed into the base.

use std::time::Duration;

use drover_classify::Code;
use drover_facts::{MergeMethod, PrState, Sha};
use drover_forge::{Scope, WritePolicy, Written, write_and_confirm};
use drover_gate::Judgement;
use drover_shepherd::{Difference, Landing, MergeOptions, Shepherd, Status};

use crate::board::{Board, Fleet};
use crate::error::TrainError;
use crate::git::Built;
use crate::membership::{self, candidate};
use crate::search::Member;
use crate::train::Train;

/// Longer than a slow merge takes.
const MERGE_TERM: Duration = Duration::from_mins(2);
/// After each merge the forge works out again whether the next can merge.
const PATIENCE: Duration = Duration::from_mins(1);
const LOOK_AGAIN: Duration = Duration::from_millis(500);

/// How a landing ended.
pub(crate) enum Landed {
    /// The base is at the tree that was tested.
    Whole,
    /// The batch still stands, and cannot go on yet.
    Later(Status, String),
    /// The batch no longer holds, and what is left must be tested again.
    CutShort,
}

impl Train<'_> {
    /// `pull` is the batch's own pull request, unless the tree passed in an earlier one.
    pub(crate) fn land(
        &self,
        board: &mut Board,
        fleet: &Fleet<'_>,
        built: &Built,
        pull: Option<&Judgement>,
    ) -> Result<Landed, TrainError> {
        let landed = match pull {
            Some(pull) if fleet.is_strict && !built.merges.is_empty() => {
                self.merge_batch(board, fleet, built, pull)?
            }
            _ => self.merge_members(board, fleet, built)?,
        };
        if matches!(landed, Landed::Whole) {
            if self.git.tip(fleet.base)?.tree != built.top().tree {
                return Ok(self.cut_short(
                    board,
                    fleet,
                    built,
                    "somebody else's commit landed beside it",
                ));
            }
            let memory = board.memory(fleet.base);
            (memory.green_tree, memory.is_cut_short) = (Some(built.top().tree.clone()), false);
        }
        Ok(landed)
    }

    /// Sees that those of a batch's members that have landed end as merged, and clears their branches.
    /// After a kill they may be in no fleet, since a merged pull request is not listed.
    pub(crate) fn record_merges(
        &self,
        board: &mut Board,
        base: &str,
        members: &[Member],
        commit: &Sha,
    ) -> Result<(), TrainError> {
        for member in members {
            if board.has_merged(member.number) {
                continue;
            }
            let read = || self.forge.pull_request(member.number, Scope::Conversation);
            let facts = read()?;
            // A later push is still to be tested, so that pull request stays open.
            if facts.state == PrState::Open
                && facts.head_sha.as_ref() == Some(&member.head)
                && self.forge.contains(commit, &member.head)?
            {
                let is_merged =
                    |_: Result<&(), &_>| Ok((read()?.state == PrState::Merged).then_some(()));
                let mark = || self.forge.mark_merged(&facts, commit);
                match write_and_confirm(
                    WritePolicy::BACKGROUND,
                    self.member_gate.clock(),
                    mark,
                    is_merged,
                )? {
                    Written::Shown(()) => {}
                    Written::Accepted(()) => return Err(TrainError::Unrecorded(member.number)),
                }
            } else if facts.state != PrState::Merged {
                continue;
            }
            for mut landing in self.quiet_lane().advance(&[member.number]) {
                if landing.status == Status::Merged {
                    landing.detail = format!("merged {} in a batch", member.head.short());
                }
                match board.asked.contains(&member.number) {
                    true => self.lane.tell(&landing),
                    false if landing.notes.is_empty() => {}
                    false => self.say(&format!("#{}: {}", member.number, landing.particulars())),
                }
                board.arrive(base, member, landing);
            }
        }
        Ok(())
    }

    fn merge_members(
        &self,
        board: &mut Board,
        fleet: &Fleet<'_>,
        built: &Built,
    ) -> Result<Landed, TrainError> {
        let mut expected = &built.base;
        for (member, commit) in &built.merges {
            let Some(landing) = self.merge_member(fleet, member, &expected.tree)? else {
                return Ok(self.cut_short(
                    board,
                    fleet,
                    built,
                    &format!("the base or #{} changed", member.number),
                ));
            };
            match landing.status {
                Status::Merged => {
                    self.lane.tell(&landing);
                    board.arrive(fleet.base, member, landing);
                }
                _ if landing.changed == Some(Difference::Behind) => {
                    board.memory(fleet.base).is_strict = true;
                    return Ok(self.cut_short(
                        board,
                        fleet,
                        built,
                        "the base takes only an up-to-date head",
                    ));
                }
                Status::Waiting => {
                    return Ok(Landed::Later(
                        Status::Waiting,
                        format!("#{}: {}", member.number, landing.detail),
                    ));
                }
                _ => {
                    let why = format!("#{} did not merge: {}", member.number, landing.detail);
                    board.memory(fleet.base).search.exclude(member);
                    board.landings.insert(member.number, landing);
                    return Ok(self.cut_short(board, fleet, built, &why));
                }
            }
            expected = commit;
        }
        Ok(Landed::Whole)
    }

    /// `None` if it is no longer that member, or the base is no longer at `tree`.
    fn merge_member(
        &self,
        fleet: &Fleet<'_>,
        member: &Member,
        tree: &Sha,
    ) -> Result<Option<Landing>, TrainError> {
        let (gate, clock) = (&self.member_gate, self.member_gate.clock());
        let (shepherd, started) =
            (self.lane.through(gate, self.lane.options().clone()), clock.now());
        loop {
            self.git.hold(fleet.base, MERGE_TERM)?;
            let fresh = gate.read(member.number)?;
            let is_same = still_rides(&fresh, member, fleet);
            if fresh.facts.state == PrState::Merged {
                return Ok(shepherd.advance(&[member.number]).pop());
            } else if !is_same || self.git.tip(fleet.base)?.tree != *tree {
                return Ok(None);
            }
            let landing = match membership::is_strict(&fresh) && !fresh.readiness.ready {
                true if fresh.readiness.has(Code::Behind) => Landing {
                    changed: Some(Difference::Behind),
                    ..Landing::of(fresh.facts, Status::Waiting, "it is behind")
                },
                _ => shepherd.land(&fresh),
            };
            let is_final =
                landing.status != Status::Waiting || landing.changed == Some(Difference::Behind);
            if is_final || clock.since(started) > PATIENCE {
                return Ok(Some(landing));
            }
            clock.sleep(LOOK_AGAIN);
        }
    }

    fn merge_batch(
        &self,
        board: &mut Board,
        fleet: &Fleet<'_>,
        built: &Built,
        pull: &Judgement,
    ) -> Result<Landed, TrainError> {
        let (facts, readiness) = (&pull.facts, &pull.readiness);
        if readiness.has(Code::Behind) {
            return Ok(Landed::CutShort);
        } else if readiness.has(Code::ReviewRequired) {
            let ask = "This batch has passed. The base demands an approval for it; approve it, and pr-train lands its members.";
            self.responder.upsert_note(facts, "train-approval", ask)?;
            return Ok(Landed::Later(
                Status::Waiting,
                format!("it has passed, and needs an approval: {}", facts.url),
            ));
        }
        self.git.hold(fleet.base, MERGE_TERM)?;
        // The fleet was read before the batch's result, and before other bases landed.
        for (member, _) in &built.merges {
            if !still_rides(&self.member_gate.read(member.number)?, member, fleet) {
                let why = format!("#{} changed", member.number);
                return Ok(self.cut_short(board, fleet, built, &why));
            }
        }
        let options = MergeOptions {
            method: Some(MergeMethod::Merge),
            keep_branch: true,
            ..MergeOptions::default()
        };
        let landing = self.lane.through(&self.batch_gate, options).land(pull);
        match (landing.status, &landing.merge_commit_sha) {
            (Status::Merged, commit) => {
                let commit = commit.clone().unwrap_or_else(|| built.top().id.clone());
                self.record_merges(board, fleet.base, &built.members(), &commit)
                    .map(|()| Landed::Whole)
            }
            _ if landing.changed == Some(Difference::Behind) => Ok(Landed::CutShort),
            (status, _) => Ok(Landed::Later(status, landing.detail)),
        }
    }

    /// The lane, with no listener.
    pub(crate) fn quiet_lane(&self) -> Shepherd<'_> {
        self.lane.through(self.lane.gate(), self.lane.options().clone())
    }

    /// Says so on each member that did merge, since the base's tree is not one that was tested.
    fn cut_short(&self, board: &mut Board, fleet: &Fleet<'_>, built: &Built, why: &str) -> Landed {
        let note = format!("its batch did not land as it was tested: {why}");
        for (member, _) in &built.merges {
            if let Some(landing) =
                board.landings.get_mut(&member.number).filter(|it| it.status == Status::Merged)
            {
                landing.notes.push(note.clone());
                board.memories.entry(fleet.base.to_owned()).or_default().is_cut_short = true;
            }
        }
        self.say(&format!("the landing stopped: {why}"));
        Landed::CutShort
    }
}

fn still_rides(fresh: &Judgement, member: &Member, fleet: &Fleet<'_>) -> bool {
    candidate(fresh).as_ref() == Some(member) && fresh.facts.base_ref == fleet.base
}
