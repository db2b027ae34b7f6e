//! Asks the gate, and reads what else a step depends on.

use drover_facts::{Mergeable, PrFacts, PrNumber, PrState};
use drover_forge::{ForgeError, QueueRemoval, Scope};
use drover_gate::{CoupledPaths, Judgement};

use crate::landing::Landing;
use crate::queue;
use crate::restack::{paths, unnamed_parent};
use crate::shepherd::Shepherd;
use crate::status::Status;
use crate::step::{MergeStep, next_step};
use crate::view::{View, Viewed};

impl Shepherd<'_> {
    pub(crate) fn read_view(&self, number: PrNumber) -> Viewed {
        self.view(number, self.forge.pull_request(number, Scope::Full))
    }

    pub(crate) fn view(&self, number: PrNumber, read: Result<PrFacts, ForgeError>) -> Viewed {
        let failed = |error: ForgeError| Box::new(Landing::failed(number, &error));
        let mut read = read.map_err(failed)?;
        // The conflict may be only with its own parent's squash.
        if read.mergeable == Mergeable::Conflicting && read.former_bases().next().is_none() {
            match self.find_squashed_parent(&mut read) {
                Err(error) if error.is_transient() => return Err(failed(error)),
                _ => {}
            }
        }
        let judged = self.gate.judge(read);
        let judgement =
            judged.map_err(|it| Landing::unread(number, Status::Error, it.to_string()))?;
        let facts = &judgement.facts;
        let removals = match facts.has_merge_queue && facts.state == PrState::Open {
            true => self.removals(&judgement).map_err(failed)?,
            false => Vec::new(),
        };
        let step = next_step(&judgement, &self.options, &removals);
        let objection = match step {
            MergeStep::Enqueue(_) => {
                self.coupled_in_queue(facts, &judgement.settings.merge.coupled)
            }
            MergeStep::Retarget(_) => self.base_has_moved_on(facts),
            _ => Ok(None),
        };
        Ok(View { step: objection.map_err(failed)?.unwrap_or(step), judgement, removals })
    }

    /// Adds to a reading the squashed pull request that it stands on, if that one's branch was never
    /// its base, and says whether there is one. It costs a request or more for one that is behind.
    pub fn find_squashed_parent(&self, facts: &mut PrFacts) -> Result<bool, ForgeError> {
        if facts.state != PrState::Open || facts.behind == Some(0) {
            return Ok(false);
        }
        let Some(parent) = unnamed_parent(self.forge, facts)? else { return Ok(false) };
        facts.stack.seen_mut().squashed = vec![parent];
        Ok(true)
    }

    /// Its departures from the queue, but for those that we made for a hold. They end with the hold.
    fn removals(&self, judgement: &Judgement) -> Result<Vec<QueueRemoval>, ForgeError> {
        let mut removals = self.forge.queue_removals(&judgement.facts)?;
        let is_ours = |it: &QueueRemoval| {
            it.actor.as_ref().is_some_and(|actor| self.viewer().is_some_and(|us| us.is_same(actor)))
        };
        let mut last = None;
        removals.retain(|it| {
            let previous = std::mem::replace(&mut last, it.at);
            !(queue::follows_a_hold(it, previous, judgement) && is_ours(it))
        });
        Ok(removals)
    }

    /// Why a pull request must let the queue empty first. It asks the forge, so that it also sees
    /// what others have enqueued.
    fn coupled_in_queue(
        &self,
        facts: &PrFacts,
        coupled: &CoupledPaths,
    ) -> Result<Option<MergeStep>, ForgeError> {
        let touched_by = |number| {
            Ok::<_, ForgeError>(coupled.touched_by(&Vec::from_iter(paths(self.forge, number)?)))
        };
        let ours = if coupled.is_empty() { Vec::new() } else { touched_by(facts.number)? };
        if ours.is_empty() {
            return Ok(None);
        }
        let mut queued = Vec::new();
        self.forge.read_each(
            &self.forge.open_pulls(Some(&facts.base_ref))?,
            &mut |number, other| {
                queued.extend(other.map(|it| it.queue_entry.map(|_| number)).transpose());
            },
        );
        for other in queued.into_iter().filter(|other| *other != Ok(facts.number)) {
            let other = other?;
            if let Some(shared) = touched_by(other)?.iter().find(|it| ours.contains(it)) {
                let detail = format!("#{other} is in the merge queue and also touches {shared}");
                return Ok(Some(MergeStep::Stop(Status::Waiting, detail)));
            }
        }
        Ok(None)
    }

    /// Why a child must stay on its merged parent's branch: that branch has gained commits since, so
    /// it may be a lasting one, and retargeting could carry them into the trunk.
    fn base_has_moved_on(&self, child: &PrFacts) -> Result<Option<MergeStep>, ForgeError> {
        let Some(parent) = child.stack.seen().below.last() else { return Ok(None) };
        let merged_head = self.forge.pull_request(parent.number, Scope::Conversation)?.head_sha;
        let tip = self.forge.branch(&child.base_ref)?.map(|branch| branch.tip);
        Ok((tip.is_some() && tip != merged_head).then(|| {
            let detail = format!(
                "{} has moved on since #{} merged it; list it in merge.lasting if it is a lasting branch, \
                 or retarget this pull request by hand",
                child.base_ref, parent.number
            );
            MergeStep::Stop(Status::StackStuck, detail)
        }))
    }
}
