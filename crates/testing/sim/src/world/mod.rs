//! The repository, and the time. It protects no branch, so Drover's gate is the only one.

mod people;
mod pull;
mod view;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use drover_facts::{PrState, Time};

pub(crate) use self::pull::*;
pub(crate) use self::view::{VIEWER, activity, thread_of};
use crate::{Conclusion, Sabotage, Setting};

/// How far a stale reading may trail.
const LONGEST_LAG: Duration = Duration::from_secs(30);
const START: Duration = Duration::from_secs(1_800_000_000);

pub(crate) struct World {
    pub(crate) setting: Setting,
    pub(crate) sabotage: Option<Sabotage>,
    pub(crate) now: Time,
    pub(crate) pulls: Vec<Arc<Pull>>,
    /// Recent states, newest first, each with the time at which it stopped being true.
    past: VecDeque<(Time, Arc<Pull>)>,
    last_id: Id,
}

impl World {
    pub(crate) fn new(setting: Setting, sabotage: Option<Sabotage>) -> Self {
        let now = Time::default() + START;
        let (pulls, past) = Default::default();
        let mut world = Self { setting, sabotage, now, pulls, past, last_id: 0 };
        for number in 1..=setting.other_pulls + 1 {
            let parent = (setting.is_stacked && number == 2).then_some(1);
            let mut pull = Pull { number, parent, updated_at: now, ..Pull::default() };
            pull.push(world.new_id(), Conclusion::Success, now);
            world.pulls.push(pull.into());
        }
        world
    }

    /// A new id, with room after it for a commit's runs.
    pub(crate) fn new_id(&mut self) -> Id {
        self.last_id += 3;
        self.last_id
    }

    pub(crate) fn numbers(&self) -> impl Iterator<Item = u32> + use<> {
        1..=self.setting.other_pulls + 1
    }

    pub(crate) fn pull(&self, number: u32) -> &Arc<Pull> {
        &self.pulls[number as usize - 1]
    }

    pub(crate) fn on_branch(&self, name: &str) -> Option<&Arc<Pull>> {
        self.pulls.iter().find(|pull| branch_name(pull.number) == name)
    }

    /// The pull request as it was up to `changes` changes ago, if any is recent.
    pub(crate) fn earlier(&self, number: u32, changes: usize) -> Option<&Arc<Pull>> {
        let past = self.past.iter().map(|(_, pull)| pull);
        past.filter(|pull| pull.number == number).take(changes).last()
    }

    pub(crate) fn change(&mut self, number: u32) -> &mut Pull {
        let pull = &mut self.pulls[number as usize - 1];
        self.past.push_front((self.now, Arc::clone(pull)));
        let pull = Arc::make_mut(pull);
        (pull.updated_at, pull.version) = (self.now, pull.version + 1);
        pull
    }

    /// Lets CI and the queue get on.
    pub(crate) fn pass(&mut self, time: Duration) {
        self.now += time;
        let now = self.now;
        self.past.retain(|(until, _)| *until + LONGEST_LAG > now);
        for number in self.numbers() {
            let is_due = |run: &Run| !run.has_ended && run.ends_at <= now;
            if self.pull(number).runs.iter().any(is_due) {
                self.change(number).runs.iter_mut().for_each(|run| run.has_ended |= is_due(run));
            }
            if self.pull(number).queued_until.is_some_and(|until| until <= now) {
                self.leave_queue(number);
            }
        }
    }

    pub(crate) fn push(&mut self, number: u32, commit: Id, tests: Conclusion) -> &mut Pull {
        let now = self.now;
        let pull = self.change(number);
        pull.push(commit, tests, now);
        pull
    }

    pub(crate) fn write(&mut self, number: u32, author: Author, place: Place, body: &str) -> Entry {
        let (id, at, commit) = (self.new_id(), self.now, self.pull(number).head());
        let entry = Entry { id, author, place, body: body.to_owned(), commit, at, edited_at: None };
        self.change(number).entries.push(entry.clone());
        entry
    }

    pub(crate) fn merge(&mut self, number: u32) {
        let pull = self.change(number);
        (pull.state, pull.queued_until) = (PrState::Merged, None);
        self.move_trunk();
    }

    pub(crate) fn retarget(&mut self, number: u32) {
        let pull = self.change(number);
        (pull.parent, pull.behind) = (None, pull.behind + 1);
    }

    fn move_trunk(&mut self) {
        for number in self.numbers() {
            if self.pull(number).is_open() && self.pull(number).parent.is_none() {
                self.change(number).behind += 1;
            }
        }
    }

    fn leave_queue(&mut self, number: u32) {
        if self.pull(number).fates.is_empty() && !self.pull(number).conflicts {
            return self.merge(number);
        }
        let pull = self.change(number);
        let departure = pull.fates.pop().unwrap_or(Departure::Ejected);
        pull.departures.push(departure);
        pull.queued_until = None;
    }
}
