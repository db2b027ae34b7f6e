//! What each program has been shown and has done.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use drover_facts::Time;

use super::verdicts::{Promise, Race, Violation};
use crate::history::Gap;
use crate::world::{Departure, Id, Pull, World, points};

/// One run of one program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Runner {
    pub(crate) serial: u32,
    pub(crate) machine: u8,
    /// Whether it has a fixer, and so must leave no finding unanswered.
    pub(crate) is_loop: bool,
    pub(crate) is_train: bool,
    /// Whether it takes a held pull request out of a queue.
    pub(crate) merges: bool,
}

/// One reading, as the state that it was made from.
pub(crate) struct Look {
    pub(crate) pull: Arc<Pull>,
    pub(crate) gap: Option<Gap>,
    /// The true state at the time, if that was another.
    pub(crate) hidden: Option<Arc<Pull>>,
    pub(crate) at: Time,
    /// How many seconds its reader had spent on steps of its own.
    pub(crate) busy: u64,
}

/// What one runner has been told of one pull request.
#[derive(Default)]
pub(super) struct Knowledge {
    pub(super) looks: Vec<Look>,
    pub(super) departures: Vec<Departure>,
}

/// A point over which a thread was resolved, before any reading had shown it.
pub(super) struct Buried {
    pub(super) runner: Runner,
    pub(super) number: u32,
    pub(super) thread: Id,
    pub(super) at: Time,
}

#[derive(Default)]
pub(crate) struct Oracle {
    pub(super) knowledge: BTreeMap<(Runner, u32), Knowledge>,
    /// The seconds that each runner has spent on steps of its own, as against standing still.
    pub(super) busy: BTreeMap<Runner, u64>,
    /// When a fault struck, or a rival began or ended.
    pub(super) disturbances: Vec<Time>,
    /// The runners whose last look at the trunk's checks showed them red.
    pub(super) shown_red_base: BTreeSet<Runner>,
    /// The trunk's tip, as git last showed it to each train.
    pub(super) shown_trunk: BTreeMap<Runner, Id>,
    /// The pull requests whose update crossed their batch's merge, so that neither writer saw the other.
    pub(super) emptied: BTreeSet<u32>,
    /// Who made each of Drover's posts, and whether the reply reached them.
    pub(super) posts: BTreeMap<Id, (Runner, bool)>,
    /// The posts that a lost race has doubled. Their poster knows of one copy at most.
    pub(super) orphans: BTreeSet<Id>,
    /// The threads in which two machines' replies have crossed. The later may answer older words,
    /// which rightly opens the thread again, for one more reply.
    pub(super) crossed: BTreeSet<Id>,
    pub(super) buried: Vec<Buried>,
    /// Each write of a pull request's record, with the version of the pull request before it.
    pub(super) records: Vec<(u32, Runner, u64)>,
    /// The runners whose record of a pull request another has overwritten unread.
    pub(super) overwritten: BTreeSet<(u32, Runner)>,
    /// The machine that has each lease, and when each machine's last claim on it expires.
    pub(super) holders: BTreeMap<String, u8>,
    pub(super) claims: BTreeMap<(String, u8), Time>,
    /// When each runner stood still, and how many seconds it had spent by then.
    pub(super) stalls: Vec<(Runner, RangeInclusive<Time>, u64)>,
    /// The entries that `pr-classify` has reported on each machine.
    pub(super) reported: BTreeSet<(u8, Id)>,
    pub(crate) violations: Vec<Violation>,
    pub(crate) races: Vec<Race>,
}

impl Oracle {
    pub(crate) fn show(&mut self, runner: Runner, look: Look) {
        self.knowledge.entry((runner, look.pull.number)).or_default().looks.push(look);
    }

    pub(crate) fn show_departures(&mut self, runner: Runner, pull: &Pull) {
        let knowledge = self.knowledge.entry((runner, pull.number)).or_default();
        knowledge.departures.clone_from(&pull.departures);
    }

    /// The runner has read the checks of a commit, which may be the trunk's.
    pub(crate) fn show_base(&mut self, runner: Runner, world: &World, commit: Id) {
        if world.trunk.contains(&commit) {
            self.shown_red_base.remove(&runner);
            self.shown_red_base.extend(world.has_failed_on_trunk(commit).then_some(runner));
        }
    }

    /// Adds to the time that a runner has spent, and gives the whole.
    pub(crate) fn spend(&mut self, runner: Runner, seconds: u64) -> u64 {
        let busy = self.busy.entry(runner).or_default();
        *busy += seconds;
        *busy
    }

    pub(crate) fn on_disturbance(&mut self, at: Time) {
        self.disturbances.push(at);
    }

    pub(crate) fn object(&mut self, promise: Promise, detail: String) {
        self.violations.push(Violation { promise, detail });
    }

    pub(super) fn is_disturbed(&self, from: Time, to: Time) -> bool {
        self.disturbances.iter().any(|at| (from..=to).contains(at))
    }

    pub(super) fn looks(&self, runner: Runner, number: u32) -> &[Look] {
        self.knowledge.get(&(runner, number)).map_or(&[], |knowledge| &knowledge.looks)
    }

    /// The readings that held every comment, oldest first.
    pub(super) fn whole_looks(&self, runner: Runner, number: u32) -> impl Iterator<Item = &Look> {
        let looks = self.looks(runner, number).iter();
        looks.filter(|look| look.gap != Some(Gap::Activity))
    }

    pub(super) fn has_read_point(&self, runner: Runner, number: u32, point: Id) -> bool {
        let mut entries = self.whole_looks(runner, number).flat_map(|look| &look.pull.entries);
        entries.any(|entry| points(&entry.body).any(|it| it == point))
    }

    /// Whether the runner has read this post of Drover's, or its machine was told that it arrived.
    pub(super) fn knows_of(&self, runner: Runner, number: u32, post: Id) -> bool {
        let poster = self.posts.get(&post);
        poster.is_some_and(|(poster, was_told)| *was_told && poster.machine == runner.machine)
            || self.whole_looks(runner, number).any(|look| look.pull.has_entry(post))
    }
}
