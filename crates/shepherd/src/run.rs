//! Many pull requests at once: which goes first, and for how long to go on.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use drover_classify::{Code, Needs, StackHold, stack_hold};
use drover_facts::{PrNumber, Sha};
use drover_forge::PrSummary;

use crate::act::View;
use crate::{Landing, MergeForge, Shepherd, Status, Step, queue};

/// What one call remembers between readings.
#[derive(Default)]
struct Progress {
    landings: BTreeMap<PrNumber, Landing>,
    /// Those seen in the queue: the head, and how often it had left the queue by then.
    queued: BTreeMap<PrNumber, (Option<Sha>, usize)>,
    /// For each base, the one that is next to merge. No other branch is updated while it is.
    fronts: BTreeMap<String, PrNumber>,
}

impl<F: MergeForge + ?Sized> Shepherd<'_, F> {
    /// Takes each pull request as far as it can go now. The answers are in the order given.
    pub fn advance(&self, numbers: &[PrNumber]) -> Vec<Landing> {
        self.watch(numbers, Duration::ZERO, Duration::ZERO)
    }

    /// Advances every `interval`, until nothing can move or `limit` has passed.
    pub fn watch(&self, numbers: &[PrNumber], limit: Duration, interval: Duration) -> Vec<Landing> {
        let started = self.clock.now();
        let mut progress = Progress::default();
        loop {
            self.pass(numbers, &mut progress);
            let time_left = limit.saturating_sub(self.clock.since(started));
            if self.wishes.dry_run || time_left.is_zero() || progress.unfinished(numbers).is_empty()
            {
                return numbers
                    .iter()
                    .filter_map(|number| progress.landings.remove(number))
                    .collect();
            }
            self.clock.sleep(interval.min(time_left));
        }
    }

    /// Merges whatever is ready, reading again for as long as that changes the bases. Only then is
    /// a branch updated, since a merge would put it behind again.
    fn pass(&self, numbers: &[PrNumber], progress: &mut Progress) {
        // Each round but the last merges or retargets, and a pull request does either only so often.
        for _ in 0..=numbers.len() * 2 {
            let (mut resting, mut has_moved) = (Vec::new(), false);
            let mut refused_for_now = Vec::new();
            for mut view in self.survey(&progress.unfinished(numbers), progress) {
                progress.follow_queue(&mut view);
                let base = view.facts.base_ref.clone();
                let landing = match view.step {
                    Step::Stop(Status::Merged, _) => view.unwritten(),
                    Step::Stop(..) | Step::UpdateBranch(_) => {
                        resting.push(view);
                        continue;
                    }
                    _ if self.wishes.dry_run => view.unwritten(),
                    _ => {
                        let removals = view.removals.len();
                        let is_merge = matches!(view.step, Step::Merge(..));
                        let landing = self.act(view);
                        if is_merge && landing.status == Status::Waiting {
                            refused_for_now.push((base.clone(), landing.number));
                        }
                        if matches!(landing.status, Status::Enqueued | Status::Queued) {
                            progress
                                .queued
                                .insert(landing.number, (landing.head_sha.clone(), removals));
                        }
                        landing
                    }
                };
                let is_retargeted = landing.facts.as_ref().is_some_and(|it| it.base_ref != base);
                has_moved |= landing.status == Status::Merged || is_retargeted;
                self.record(landing, progress);
            }
            if !has_moved {
                progress.choose_fronts(&resting, refused_for_now);
                return self.update_fronts(resting, progress);
            }
            resting.into_iter().for_each(|view| self.record(view.unwritten(), progress));
        }
    }

    /// The views in the order given, but with lower layers first.
    fn survey(&self, numbers: &[PrNumber], progress: &mut Progress) -> Vec<View> {
        let pulls: Vec<PrSummary> = numbers.iter().map(|number| (*number).into()).collect();
        let mut views = Vec::new();
        self.forge.read_each(&pulls, &mut |number, read| match self.view(number, read) {
            Ok(view) => views.push(view),
            Err(landing) => _ = progress.landings.insert(number, *landing),
        });
        views.sort_by_key(|view| {
            let place = numbers.iter().position(|number| *number == view.facts.number);
            (view.facts.stack.seen().below.len(), place)
        });
        views
    }

    /// Updates one branch for each base, unless that base has its front already.
    fn update_fronts(&self, views: Vec<View>, progress: &mut Progress) {
        for view in views {
            let (number, base) = (view.facts.number, view.facts.base_ref.clone());
            let landing = match (&view.step, progress.fronts.get(&base)) {
                (Step::UpdateBranch(_), Some(front)) => {
                    let detail = format!("behind {base}, and #{front} is ahead of it in line");
                    view.landing(Status::Waiting, detail)
                }
                (Step::UpdateBranch(_), None) => {
                    let landing =
                        if self.wishes.dry_run { view.unwritten() } else { self.act(view) };
                    if landing.status.may_move() {
                        progress.fronts.insert(base, number);
                    }
                    landing
                }
                _ => view.unwritten(),
            };
            self.record(landing, progress);
        }
    }

    fn record(&self, mut landing: Landing, progress: &mut Progress) {
        if let (Status::Merged, Some(facts)) = (landing.status, &landing.facts) {
            // Without the lane another process may do the same at once, which is only untidy.
            let _lane = (!self.wishes.dry_run).then(|| self.lanes.enter(&facts.base_ref));
            landing.notes = self.clear_branch(facts);
        }
        progress.landings.insert(landing.number, landing);
    }
}

impl Progress {
    /// Those that can still move. A layer cannot if one beneath it has stopped short.
    fn unfinished(&self, numbers: &[PrNumber]) -> Vec<PrNumber> {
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
    fn choose_fronts(&mut self, resting: &[View], refused_for_now: Vec<(String, PrNumber)>) {
        let is_unread = |it: &Landing| it.facts.is_none() && it.status.may_move();
        self.fronts.retain(|_, front| self.landings.get(front).is_some_and(is_unread));
        self.fronts.retain(|_, front| resting.iter().all(|view| view.facts.number != *front));
        let tested = resting.iter().filter(|view| is_being_tested(view));
        self.fronts.extend(tested.map(|view| (view.facts.base_ref.clone(), view.facts.number)));
        self.fronts.extend(refused_for_now);
    }

    /// A pull request that this call saw in the queue is followed out of it, and not put back.
    fn follow_queue(&mut self, view: &mut View) {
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
