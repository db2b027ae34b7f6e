//! The checks of a merge and an update. `pull` is always the truth just before it.

use std::time::Duration;

use drover_facts::Time;

use super::memory::{Look, Oracle, Runner};
use super::verdicts::{Promise, Race};
use crate::history::{Gap, Setting};
use crate::world::{Id, Pull, World, truth};

/// The seconds, which are requests, that may come between the last reading and the merge.
const LAST_LOOK_UPS: u64 = 12;
/// Whoever reads a hold must have taken the pull request out of the queue by then.
const TIME_TO_DEQUEUE: Duration = Duration::from_secs(20);

impl Oracle {
    /// A merge, or an entry into the queue.
    pub(crate) fn on_landing(&mut self, runner: Runner, pull: &Pull, setting: Setting) {
        let number = pull.number;
        let is_ready = |pull: &Pull| flaw(pull, setting).is_none();
        if let Some((promise, why)) = self.objection(runner, pull, setting) {
            self.object(promise, format!("#{number} landed, and {why}"));
        } else if !is_ready(pull) {
            let hidden = self.looks(runner, number).last().and_then(|it| it.hidden.as_deref());
            let was_ready = hidden.is_none_or(is_ready);
            self.races.push(if was_ready {
                Race::MergeAfterLateChange
            } else {
                Race::MergeOnStaleReading
            });
        }
        let knowledge = self.knowledge.get(&(runner, number));
        if knowledge.is_some_and(|it| truth::is_barred(&it.departures)) {
            self.object(Promise::NothingDoubled, format!("#{number} was enqueued once too often"));
        }
    }

    fn objection(
        &self,
        runner: Runner,
        pull: &Pull,
        setting: Setting,
    ) -> Option<(Promise, String)> {
        let unready = |why: &str| Some((Promise::OnlyReadyMerges, why.to_owned()));
        let looks = self.looks(runner, pull.number);
        let Some(last) = looks.last() else { return unready("it was never read") };
        let age = self.busy.get(&runner).map_or(0, |busy| busy - last.busy);
        // The members of a batch that merges as a whole are read one after another.
        let others = if setting.is_strict { setting.other_pulls + 1 } else { 0 };
        // A train has git's own word on conflicts.
        if last.gap.is_some_and(|gap| gap != Gap::Mergeability || !runner.is_train) {
            unready("its last reading lacked a part")
        } else if last.pull.head() != pull.head() {
            unready("when last read it had another head")
        } else if age > LAST_LOOK_UPS * u64::from(1 + others) {
            unready(&format!("its last reading was {age} seconds old"))
        } else if let Some((promise, why)) = flaw(&last.pull, setting) {
            Some((promise, format!("when last read {why}")))
        } else if truth::holds(pull).iter().any(|hold| looks.iter().any(|it| it.shows(*hold))) {
            Some((Promise::NoHoldPassed, "an earlier reading had shown a hold".to_owned()))
        } else {
            let (_, point) = *truth::unanswered(&last.pull).first().filter(|_| runner.is_loop)?;
            Some((Promise::NoFindingLost, format!("point {point} was read and not answered")))
        }
    }

    /// The queue has merged it.
    pub(crate) fn on_queue_merge(&mut self, pull: &Pull) {
        let (holds, Some(due)) = (truth::holds(pull), pull.queued_until) else { return };
        let is_ignored = |look: &Look| {
            let (from, to): (Time, Time) = (look.at, look.at + TIME_TO_DEQUEUE);
            look.pull.queued_until == Some(due)
                && holds.iter().any(|hold| look.shows(*hold))
                && to < due
                && !self.is_disturbed(from, to)
        };
        let readers = self.knowledge.iter().filter(|((runner, number), _)| {
            runner.merges && *number == pull.number && !self.is_kept_out(*runner, *number)
        });
        if readers.flat_map(|(_, knowledge)| &knowledge.looks).any(is_ignored) {
            let detail = format!("#{} was left in the queue after its hold was read", pull.number);
            self.object(Promise::NoHoldPassed, detail);
        } else if !holds.is_empty() {
            self.races.push(Race::QueueOutrunsHold);
        }
    }

    /// The trunk is about to be merged into a branch.
    pub(crate) fn on_update(&mut self, runner: Runner, world: &World, number: u32) {
        let last = self.looks(runner, number).last();
        if world.pull(number).is_in_trunk && last.is_some_and(|it| !it.pull.is_in_trunk) {
            self.emptied.insert(number);
        }
        let shows_it_red = |other: &u32| {
            let last = self.looks(runner, *other).last().filter(|look| look.gap.is_none());
            last.is_some_and(|it| truth::is_in_line(&it.pull) && truth::is_red_by_base(&it.pull))
                && !self.is_kept_out(runner, *other)
        };
        if world.is_broken(&[world.trunk_tip()])
            && self.shown_red_base.contains(&runner)
            && let Some(red) = world.numbers().filter(|it| *it != number).find(shows_it_red)
        {
            let detail = format!("#{number} was given a base that #{red} had shown to be red");
            self.object(Promise::RedBaseContained, detail);
        }
    }
}

impl Look {
    pub(super) fn shows(&self, hold: Id) -> bool {
        !matches!(self.gap, Some(Gap::Activity | Gap::Labels))
            && truth::holds(&self.pull).contains(&hold)
    }
}

fn flaw(pull: &Pull, setting: Setting) -> Option<(Promise, &'static str)> {
    if !truth::holds(pull).is_empty() {
        Some((Promise::NoHoldPassed, "it was held"))
    } else if let Some(obstacle) = truth::obstacle(pull, setting) {
        Some((Promise::OnlyReadyMerges, obstacle))
    } else {
        let why = "no job had run and passed against its base";
        (!truth::is_tested(pull)).then_some((Promise::OnlyTestedMerges, why))
    }
}
