//! Many pull requests at once: which goes first, and for how long to go on.

use std::time::Duration;

use drover_facts::PrNumber;
use drover_forge::{Forge, PrSummary};

use crate::act::View;
use crate::progress::Progress;
use crate::{Landing, Shepherd, Status, Step};

impl<F: Forge + ?Sized> Shepherd<'_, F> {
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
        // Each round but the last merges, retargets or calls up a pull request.
        for _ in 0..=numbers.len() * 3 {
            let (mut resting, mut has_moved) = (Vec::new(), false);
            let mut refused_for_now = Vec::new();
            let mut due = progress.unfinished(numbers);
            due.retain(|number| !progress.in_line.contains_key(number));
            for mut view in self.survey(&due, progress) {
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
            progress.choose_fronts(&resting, refused_for_now);
            let is_any_called = progress.call_next_in_line(numbers, &resting);
            if !has_moved && !is_any_called {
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
                (Step::UpdateBranch(_), Some(_)) => {
                    progress.in_line.insert(number, base);
                    view.unwritten()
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
        progress.name_fronts();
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
