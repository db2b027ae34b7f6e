//! What one call remembers between readings.

use std::collections::{BTreeMap, HashSet};

use drover_classify::{Code, Needs, StackHold, stack_hold};
use drover_facts::{PrNumber, Sha};

use crate::act::View;
use crate::{Landing, Status, Step, queue};

#[derive(Default)]
pub(crate) struct Progress {
    pub(crate) landings: BTreeMap<PrNumber, Landing>,
    /// Those seen in the queue: the head, and how often it had left the queue by then.
    pub(crate) queued: BTreeMap<PrNumber, (Option<Sha>, usize)>,
    /// For each base, the one that is next to merge. No other branch is updated while it is.
    pub(crate) fronts: BTreeMap<String, PrNumber>,
    /// Those that wait only for their base's front, and are not read again until their turn.
    pub(crate) in_line: BTreeMap<PrNumber, String>,
}

impl Progress {
    /// Those that can still move. A layer cannot if one beneath it has stopped short.
    pub(crate) fn unfinished(&self, numbers: &[PrNumber]) -> Vec<PrNumber> {
        let stopped: HashSet<_> = (self.landings.values())
            .filter(|landing| landing.status > Status::Ready && !landing.status.may_move())
            .map(|landing| landing.number)
            .collect();
        let can_move = |landing: &Landing| match landing.facts.as_deref().and_then(stack_hold) {
            Some(StackHold::LowerOpen(lowest)) if stopped.contains(&lowest.number) => false,
            _ => landing.status.may_move(),
        };
        numbers.iter().copied().filter(|it| self.landings.get(it).is_none_or(can_move)).collect()
    }

    /// A front is being tested, or is ready and was refused for now, or was the front when it could
    /// last be read.
    pub(crate) fn choose_fronts(
        &mut self,
        resting: &[View],
        refused_for_now: Vec<(String, PrNumber)>,
    ) {
        let is_unread = |it: &Landing| it.facts.is_none() && it.status.may_move();
        self.fronts.retain(|_, front| self.landings.get(front).is_some_and(is_unread));
        self.fronts.retain(|_, front| resting.iter().all(|view| view.facts.number != *front));
        let tested = resting.iter().filter(|view| is_being_tested(view));
        self.fronts.extend(tested.map(|view| (view.facts.base_ref.clone(), view.facts.number)));
        self.fronts.extend(refused_for_now);
    }

    /// Takes the first out of each line that has no front and none about to be. Says whether any was.
    pub(crate) fn call_next_in_line(&mut self, numbers: &[PrNumber], resting: &[View]) -> bool {
        let behind = resting.iter().filter(|view| matches!(view.step, Step::UpdateBranch(_)));
        let served = behind.map(|view| &view.facts.base_ref).chain(self.fronts.keys());
        let mut served: HashSet<String> = served.cloned().collect();
        let waiting = self.in_line.len();
        for number in numbers {
            if self.in_line.get(number).is_some_and(|base| served.insert(base.clone())) {
                self.in_line.remove(number);
            }
        }
        self.in_line.len() < waiting
    }

    /// Tells each one in line whom it waits for.
    pub(crate) fn name_fronts(&mut self) {
        for (number, base) in &self.in_line {
            if let Some((landing, front)) = self.landings.get_mut(number).zip(self.fronts.get(base))
            {
                landing.detail = format!("behind {base}, and #{front} is ahead of it in line");
            }
        }
    }

    /// A pull request that this call saw in the queue is followed out of it, and not put back.
    pub(crate) fn follow_queue(&mut self, view: &mut View) {
        let (number, head) = (view.facts.number, &view.facts.head_sha);
        let earlier = self.queued.get(&number).filter(|(queued_head, _)| queued_head == head);
        match (&view.step, earlier) {
            (Step::Stop(Status::Queued, _), None) => {
                self.queued.insert(number, (head.clone(), view.removals.len()));
            }
            (Step::Stop(Status::Queued | Status::Merged, _), _) | (_, None) => {}
            (step, Some((_, removals))) => match view.removals.iter().skip(*removals).last() {
                Some(removal) => {
                    let (status, detail) = queue::departure(removal);
                    view.step = Step::Stop(status, detail);
                }
                None if matches!(step, Step::Stop(..)) => {}
                None => {
                    let detail = "it has left the merge queue, and the forge has yet to say why";
                    view.step = Step::Stop(Status::Waiting, detail.to_owned());
                }
            },
        }
    }
}

/// Whether it is up to date and waits only for machines, so that it is about to merge.
fn is_being_tested(view: &View) -> bool {
    let blockers = &view.judgement.readiness.blockers;
    let is_for_machines = |code| {
        matches!(
            code,
            Code::ChecksPending
                | Code::ChecksMissing
                | Code::MergeabilityUnknown
                | Code::HeadMoved
                | Code::ReviewerPending
        )
    };
    matches!(view.step, Step::Stop(Status::Waiting | Status::NoChecks, _))
        && blockers.iter().all(|it| it.needs == Needs::Wait && is_for_machines(it.code))
}
