//! Many pull requests at once, and for how long to go on.

use std::time::Duration;

use drover_facts::PrNumber;
use drover_forge::PrSummary;

use crate::act::Warrant;
use crate::landing::Landing;
use crate::plan::{Standing, Turn};
use crate::progress::Progress;
use crate::shepherd::Shepherd;
use crate::status::Status;
use crate::step::MergeStep;
use crate::view::View;

/// One that waits in line is read only so often, which keeps a long line cheap.
const PAUSES_IN_LINE: u32 = 10;
const SHORTEST_IN_LINE: Duration = Duration::from_mins(2);

impl Shepherd<'_> {
    /// Takes each pull request as far as it can go now. The answers are in the order given.
    pub fn advance(&self, numbers: &[PrNumber]) -> Vec<Landing> {
        self.watch(numbers, Duration::ZERO, Duration::ZERO)
    }

    /// Advances every `interval`, and sooner after a write, until nothing can move or `limit` has passed.
    pub fn watch(&self, numbers: &[PrNumber], limit: Duration, interval: Duration) -> Vec<Landing> {
        let (clock, tell) = (self.gate.clock(), |landing: &Landing| self.tell(landing));
        let (started, mut progress) = (clock.now(), Progress::new(numbers, &tell));
        let mut surveyed = started;
        loop {
            // Each round but the last merges, retargets or calls up a pull request.
            for _ in 0..=numbers.len() * 3 {
                if !self.round(&progress.due(), &mut progress) {
                    break;
                }
            }
            let time_left = limit.saturating_sub(clock.since(started));
            if self.options.dry_run || limit.is_zero() || progress.unfinished().is_empty() {
                return progress.finish();
            }
            // Somebody may have pushed to one that waits in line, and the last answers must be true.
            let period = (interval * PAUSES_IN_LINE).max(SHORTEST_IN_LINE);
            if clock.since(surveyed) >= if time_left.is_zero() { interval } else { period } {
                self.round(&progress.in_line(), &mut progress);
                surveyed = clock.now();
            }
            if time_left.is_zero() {
                return progress.finish();
            }
            clock.sleep(self.forge.next_look(interval).min(time_left));
        }
    }

    /// Merges whatever is ready. Only if that moved nothing is a branch updated, since a merge
    /// would put it behind again. Says whether there is more to do at once.
    fn round(&self, due: &[PrNumber], progress: &mut Progress<'_>) -> bool {
        if due.is_empty() {
            return false;
        }
        let (mut behind, mut has_moved) = (Vec::new(), false);
        for mut view in self.survey(due, progress) {
            progress.follow_queue(&mut view);
            match (&view.step, view.standing()) {
                (MergeStep::Stop(Status::Merged, _), _) | (_, Standing::Ready) => {
                    has_moved |= self.take_turn(&view, progress);
                }
                (_, standing) => {
                    progress.record(view.resting(), standing);
                    behind.extend(view.step.is_update().then_some(view));
                }
            }
        }
        for view in behind.iter().filter(|_| !has_moved) {
            if progress.turns().get(&view.judgement.facts.number) == Some(&Turn::Go) {
                self.take_turn(view, progress);
            }
        }
        has_moved || progress.due().iter().any(|called| !due.contains(called))
    }

    /// The views in the order given, but with lower layers first.
    fn survey(&self, numbers: &[PrNumber], progress: &mut Progress<'_>) -> Vec<View> {
        let pulls: Vec<PrSummary> = numbers.iter().map(|number| (*number).into()).collect();
        let mut views = Vec::new();
        self.forge.read_each(&pulls, &mut |number, read| match self.view(number, read) {
            Ok(view) => views.push(view),
            Err(landing) => progress.record(*landing, Standing::Aside),
        });
        views.sort_by_key(|View { judgement, .. }| {
            let place = numbers.iter().position(|number| *number == judgement.facts.number);
            (judgement.facts.stack.seen().below.len(), place)
        });
        views
    }

    /// Takes its step, and says whether a base has changed.
    fn take_turn(&self, view: &View, progress: &mut Progress<'_>) -> bool {
        let base = &view.judgement.facts.base_ref;
        let landing = match view.step {
            MergeStep::Stop(..) => {
                // Without the lane another process may clear up at once, which is only untidy.
                let _lane = (!self.options.dry_run).then(|| self.lanes.enter(base));
                self.settle(view)
            }
            _ => self.act(Warrant::Step(view)),
        };
        if matches!(landing.status, Status::Enqueued | Status::Queued) {
            progress.see_queued(landing.number, landing.head_sha.clone(), view.removals.len());
        }
        let is_next = (matches!(view.step, MergeStep::Merge(..)) || view.step.is_update())
            && (landing.status.may_move() || landing.status == Status::Ready);
        let is_retargeted = landing.facts.as_ref().is_some_and(|it| it.base_ref != *base);
        let has_moved = landing.status == Status::Merged || is_retargeted;
        progress.record(landing, if is_next { Standing::Front } else { Standing::Aside });
        has_moved
    }
}
