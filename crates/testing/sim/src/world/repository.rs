//! The repository, and the time. It protects no branch, so Drover's gate is the only one.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use drover_facts::{PrState, Time};

use super::graph::Graph;
use super::local::Worktree;
use super::pull::{Author, Departure, Entry, Id, Place, Pull, Run};
use crate::event::Conclusion;
use crate::history::Setting;
use crate::sabotage::Sabotage;

pub(crate) const QUEUE_TIME: Duration = Duration::from_secs(70);
/// How far a stale reading may trail.
const LONGEST_LAG: Duration = Duration::from_secs(30);
/// How long a trunk stays red after a merge that lost a race.
const MENDING_TIME: Duration = Duration::from_mins(2);
const START: Duration = Duration::from_secs(1_800_000_000);

#[derive(Default)]
pub(crate) struct World {
    pub(crate) setting: Setting,
    pub(crate) sabotage: Option<Sabotage>,
    pub(crate) now: Time,
    pub(crate) pulls: Vec<Arc<Pull>>,
    pub(crate) graph: Graph,
    /// The trunk's commits, oldest first.
    pub(crate) trunk: Vec<Id>,
    /// Each pull request's worktree in the first machine's clone.
    pub(crate) worktrees: Vec<Worktree>,
    /// The tip and its message of each branch that a train has pushed.
    pub(crate) batch_branches: BTreeMap<String, (Id, String)>,
    /// How many of the coming runs of batches fail for no reason.
    pub(super) flakes: u32,
    /// The changes that fail the tests together, each pair with its mend. One that fails by itself
    /// is given twice.
    pub(super) breaks: Vec<([Id; 2], Option<Id>)>,
    /// When the mend of a broken trunk comes.
    mended_at: Option<Time>,
    /// Recent states, newest first, each with the time at which it stopped being true.
    past: VecDeque<(Time, Arc<Pull>)>,
    last_id: Id,
}

impl World {
    pub(crate) fn new(setting: Setting, sabotage: Option<Sabotage>) -> Self {
        let now = Time::default() + START;
        let mut world = Self { setting, sabotage, now, ..Self::default() };
        let root = world.new_id();
        world.graph.add(root, &[], now - LONGEST_LAG * 10).changes.insert(root);
        world.trunk.push(root);
        for number in 1..=setting.other_pulls + 1 {
            let parent = (setting.is_stacked && number == 2).then_some(1);
            let (start, commit) = (parent.map_or(root, |it| world.pull(it).head()), world.new_id());
            world
                .pulls
                .push(Pull { number, parent, branch: Some(start), ..Pull::default() }.into());
            world.push(number, commit, None, Conclusion::Success);
            world.worktrees.push(Worktree::at(commit));
        }
        world.past.clear();
        world
    }

    /// A new id, with room after it for a commit's runs.
    pub(crate) fn new_id(&mut self) -> Id {
        self.last_id += 3;
        self.last_id
    }

    /// Those that are no batch.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = u32> + use<> {
        1..=self.setting.other_pulls + 1
    }

    fn all_numbers(&self) -> impl Iterator<Item = u32> + use<> {
        1..=self.pulls.len() as u32
    }

    pub(crate) fn pull(&self, number: u32) -> &Arc<Pull> {
        &self.pulls[number as usize - 1]
    }

    pub(crate) fn on_branch(&self, name: &str) -> Option<&Arc<Pull>> {
        self.pulls.iter().rfind(|pull| pull.head_ref() == name)
    }

    /// The pull request as it was up to `changes` changes ago, if any is recent.
    pub(crate) fn earlier(&self, number: u32, changes: usize) -> Option<&Arc<Pull>> {
        let past = self.past.iter().map(|(_, pull)| pull);
        past.filter(|pull| pull.number == number && !pull.commits.is_empty()).take(changes).last()
    }

    pub(crate) fn change(&mut self, number: u32) -> &mut Pull {
        let pull = &mut self.pulls[number as usize - 1];
        self.past.push_front((self.now, Arc::clone(pull)));
        let pull = Arc::make_mut(pull);
        (pull.updated_at, pull.version) = (self.now, pull.version + 1);
        pull
    }

    /// Adds to the last change, so that no reading falls between the two.
    pub(super) fn amend(&mut self, number: u32) -> &mut Pull {
        Arc::make_mut(&mut self.pulls[number as usize - 1])
    }

    /// Lets CI and the queue get on. Gives the pull requests that the queue has merged.
    pub(crate) fn pass(&mut self, time: Duration) -> Vec<Arc<Pull>> {
        self.now += time;
        let now = self.now;
        self.past.retain(|(until, _)| *until + LONGEST_LAG > now);
        if self.mended_at.take_if(|at| *at <= now).is_some() {
            self.mend_trunk();
        } else if self.mended_at.is_none() && self.is_broken(&[self.trunk_tip()]) {
            self.mended_at = Some(now + MENDING_TIME);
        }
        let mut merged = Vec::new();
        for number in self.all_numbers() {
            let is_due = |run: &Run| !run.has_ended && run.ends_at <= now;
            if self.pull(number).runs.iter().any(is_due) {
                self.change(number).runs.iter_mut().for_each(|run| run.has_ended |= is_due(run));
            }
            if self.pull(number).queued_until.is_some_and(|until| until <= now) {
                merged.extend(self.leave_queue(number));
            }
        }
        merged
    }

    /// Adds `commit` to a branch and starts its CI, which takes the next two ids. It is a merge of
    /// `merged` if that is given, and else a change of its own.
    pub(crate) fn push(&mut self, number: u32, commit: Id, merged: Option<Id>, tests: Conclusion) {
        let (now, tip) = (self.now, self.pull(number).branch);
        let parents: Vec<_> = tip.into_iter().chain(merged).collect();
        self.graph.add(commit, &parents, now).changes.extend(merged.is_none().then_some(commit));
        self.set_head(number, commit, tests);
        self.amend(number).conflicts &= merged.is_none();
    }

    pub(super) fn set_head(&mut self, number: u32, commit: Id, tests: Conclusion) {
        let now = self.now;
        let pull = self.change(number);
        pull.branch = Some(commit);
        if !pull.is_open() {
            return;
        }
        pull.commits.push((commit, now));
        (pull.queued_until, pull.departures) = (None, Vec::new());
        self.count_behind(number);
        self.start_ci(number, tests);
    }

    pub(crate) fn write(&mut self, number: u32, author: Author, place: Place, body: &str) -> Entry {
        let (id, at, commit) = (self.new_id(), self.now, self.pull(number).head());
        let entry = Entry { id, author, place, body: body.to_owned(), commit, at, edited_at: None };
        self.change(number).entries.push(entry.clone());
        entry
    }

    /// Squashes it into the trunk.
    pub(crate) fn merge(&mut self, number: u32) {
        let (commit, head) = (self.new_id(), self.pull(number).head());
        let pull = self.change(number);
        (pull.state, pull.queued_until, pull.merge_commit) = (PrState::Merged, None, Some(commit));
        self.move_trunk(commit, Some(head));
    }

    pub(crate) fn retarget(&mut self, number: u32) {
        let now = self.now;
        let pull = self.change(number);
        pull.retargeted = pull.parent.take().map(|parent| (parent, now));
        self.count_behind(number);
    }

    pub(crate) fn base_tip(&self, number: u32) -> Id {
        self.pull(number).parent.map_or(self.trunk_tip(), |parent| self.pull(parent).head())
    }

    pub(crate) fn trunk_tip(&self) -> Id {
        self.trunk.last().copied().unwrap_or_default()
    }

    /// Adds a commit, which has the changes of `squashed` or else one of its own.
    pub(super) fn move_trunk(&mut self, commit: Id, squashed: Option<Id>) {
        let changes = squashed.map_or([commit].into(), |head| self.graph[head].changes.clone());
        self.graph.add(commit, &[self.trunk_tip()], self.now).changes.extend(changes);
        self.extend_trunk(commit);
    }

    pub(super) fn extend_trunk(&mut self, commit: Id) {
        self.trunk.push(commit);
        for number in self.all_numbers() {
            if self.pull(number).is_open() {
                self.change(number);
                self.count_behind(number);
            }
        }
    }

    pub(super) fn break_trunk(&mut self, commit: Id, time: Duration) {
        if self.mended_at.is_none() {
            self.mended_at = Some(self.now + time);
            self.breaks.push(([commit; 2], None));
            self.move_trunk(commit, None);
        }
    }

    /// How long the trunk will stay red, if it is.
    pub(crate) fn time_to_mend(&self) -> Option<Duration> {
        self.mended_at.map(|at| (at - self.now).to_std().unwrap_or_default())
    }

    fn mend_trunk(&mut self) {
        let (commit, tree) = (self.new_id(), self.graph[self.trunk_tip()].changes.clone());
        let own = self.breaks.iter_mut().filter(|(pair, mend)| {
            pair.iter().all(|it| tree.contains(it)) && !mend.is_some_and(|it| tree.contains(&it))
        });
        own.for_each(|(_, mend)| *mend = Some(commit));
        self.move_trunk(commit, None);
    }

    fn count_behind(&mut self, number: u32) {
        let (pull, tip) = (self.pull(number), self.trunk_tip());
        let lacked = self.trunk.iter().filter(|it| !self.graph.contains(pull.head(), **it));
        let behind = if pull.parent.is_some() { 0 } else { lacked.count() as u32 };
        let is_in_trunk = self.graph.contains(tip, pull.head());
        let pull = self.amend(number);
        (pull.trunk_tip, pull.behind, pull.is_in_trunk) = (tip, behind, is_in_trunk);
    }

    /// Gives it as it was, if it merges.
    fn leave_queue(&mut self, number: u32) -> Option<Arc<Pull>> {
        let before = Arc::clone(self.pull(number));
        if before.fates.is_empty() && !before.conflicts {
            self.merge(number);
            return Some(before);
        }
        let pull = self.change(number);
        let departure = pull.fates.pop().unwrap_or(Departure::Ejected);
        pull.departures.push(departure);
        pull.queued_until = None;
        None
    }
}
