//! Drives a [`Poller`] until what is waited for has happened.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::time::Duration;

use drover_classify::Readiness;
use drover_facts::{Clock, PrFacts, PrNumber, Time, build};
use drover_forge::{Forge, ForgeError, Targets};
use drover_gate::{Gate, Judgement};
use serde_json::json;

use super::options::WatchOptions;
use super::row::{Queue, Row};
use crate::error::WatchError;
use crate::gaps::{has_passing_gap, is_incomplete};
use crate::{Cancellable, Delta, Ending, Meter, Poller, Snapshot, Standing, Until, Update};

/// A wait for the pull requests of one or more repositories.
pub struct Watch<'a> {
    clock: &'a Cancellable<'a>,
    pub(super) poller: Poller<'a, dyn Forge + 'a>,
    pub(super) board: Board<'a>,
}

/// The rows, and what it takes to update them.
pub(super) struct Board<'a> {
    options: WatchOptions,
    pub(super) repositories: Vec<Repository<'a>>,
    rows: BTreeMap<Key, Row>,
    /// Those that are known of, and whose first read is still to succeed.
    pub(super) unread: BTreeSet<Key>,
    /// What an earlier run saw, by name.
    pub(super) remembered: BTreeMap<String, Snapshot>,
    /// Whether every repository has been listed, so that a further pull request is a new one.
    is_listed: bool,
}

type Key = (usize, PrNumber);

pub(super) struct Repository<'a> {
    name: String,
    gate: &'a Gate<'a>,
    pub(super) is_whole: bool,
}

impl<'a> Watch<'a> {
    /// A watch of nothing yet.
    pub fn new(clock: &'a Cancellable<'a>, meter: Meter, options: WatchOptions) -> Self {
        let board = Board {
            options,
            repositories: Vec::new(),
            rows: BTreeMap::new(),
            unread: BTreeSet::new(),
            remembered: BTreeMap::new(),
            is_listed: false,
        };
        Self { clock, poller: Poller::new(clock, meter), board }
    }

    /// Adds a repository. With [`Targets::Open`], pull requests join the watch as they open.
    pub fn add(&mut self, name: &str, gate: &'a Gate<'a>, targets: Targets) {
        let is_whole = targets == Targets::Open;
        if let Targets::Named(numbers) = &targets {
            let source = self.board.repositories.len();
            self.board.unread.extend(numbers.iter().map(|number| (source, *number)));
        }
        self.poller.add(gate.forge(), targets);
        self.board.repositories.push(Repository { name: name.to_owned(), gate, is_whole });
    }

    /// Each pull request that has been read, by repository and number.
    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.board.rows.values()
    }

    /// The passing failure that kept the last tick from seeing everything.
    pub fn fault(&self) -> Option<&ForgeError> {
        self.poller.fault()
    }

    /// Waits, and calls `each_tick` after every tick.
    pub fn run(
        &mut self,
        each_tick: &mut dyn FnMut(&Self) -> io::Result<()>,
    ) -> Result<Ending, WatchError> {
        loop {
            self.tick(&|_, _| ())?;
            each_tick(self)?;
            let WatchOptions { until, follow, interval, fail_fast, .. } = self.board.options;
            let settled = self.settled();
            let has_changed = self.rows().any(|row| !row.delta.is_empty());
            let has_failed = fail_fast && settled == Some(Ending::Impossible);
            if until == Until::Change && has_changed && !follow && !has_failed {
                return Ok(Ending::Happened);
            }
            if until == Until::Change && settled.is_some() && self.board.rows.is_empty() {
                return Ok(Ending::Impossible);
            }
            if let Some(ending) = settled.or_else(|| self.wait(interval)) {
                return Ok(ending);
            }
        }
    }

    /// Adds a pull request to those that are named for the repository that was added as `source`.
    pub fn include(&mut self, source: usize, number: PrNumber) {
        self.poller.include(source, number);
    }

    /// Looks once, and shows `each_row` every row as soon as it is read, with its repository's place.
    pub fn tick(&mut self, each_row: &dyn Fn(usize, &Row)) -> Result<(), WatchError> {
        let (board, now) = (&mut self.board, self.clock.now());
        let is_gone =
            |(source, _): &Key, row: &Row| board.repositories[*source].is_whole && row.has_ended();
        board.rows.retain(|key, row| !is_gone(key, row));
        board.rows.values_mut().for_each(|row| row.delta = Delta::default());
        for ((source, number), _) in
            board.rows.iter().filter(|(_, row)| row.has_lapsed(now, board.options.interval))
        {
            self.poller.reread(*source, *number);
        }

        let (mut in_doubt, mut failure) = (Vec::new(), None);
        self.poller.tick(&mut |update| {
            let key = (update.source, update.number);
            match board.update(update, now) {
                Ok(is_in_doubt) => in_doubt.extend(is_in_doubt.then_some(key)),
                Err(error) => _ = failure.get_or_insert(error),
            }
            board.rows.get(&key).inspect(|row| each_row(key.0, row));
        })?;
        board.is_listed |= self.poller.fault().is_none();
        in_doubt.into_iter().for_each(|(source, number)| self.poller.reread(source, number));
        failure.map_or(Ok(()), Err)
    }

    /// The ending that the standings call for.
    pub(super) fn settled(&self) -> Option<Ending> {
        let board = &self.board;
        let awaits_new = board.options.until == Until::Change
            && board.repositories.iter().any(|repository| repository.is_whole);
        let more = awaits_new || !board.is_listed || !board.unread.is_empty();
        let standings = self.rows().map(|row| &row.standing);
        Ending::of(standings.chain(more.then_some(&Standing::Waiting)), board.options.fail_fast)
    }

    /// Sleeps until the next tick, and gives the ending if there is to be none.
    pub fn wait(&mut self, interval: Duration) -> Option<Ending> {
        let has_time = self.poller.wait(interval, self.board.options.deadline);
        match self.clock.is_cancelled() {
            true => Some(Ending::Cancelled),
            false => (!has_time).then_some(Ending::Ceiling),
        }
    }
}

impl Board<'_> {
    pub(super) fn name(&self, (source, number): Key) -> String {
        match self.repositories.len() {
            1 => number.to_string(),
            _ => format!("{}#{number}", self.repositories[source].name),
        }
    }

    /// Takes in one reading, and says whether another is wanted.
    fn update(&mut self, update: Update, now: Time) -> Result<bool, WatchError> {
        let key = (update.source, update.number);
        let (mut row, is_in_doubt) = match update.facts {
            Ok(facts) if facts.is_batch() && self.repositories[key.0].is_whole => {
                self.unread.remove(&key);
                return Ok(false);
            }
            Ok(mut facts) => {
                // The clock that says when a state has lapsed must be the one that judges it.
                facts.read_at = facts.read_at.max(Some(now));
                let Judgement { facts, readiness, .. } =
                    self.repositories[key.0].gate.judge(facts)?;
                let row = self.row(key, &facts, readiness);
                let is_in_doubt =
                    self.options.until == Until::Merged && row.queue.is_in_doubt(&facts);
                // The gate's look-ups can fail too, and the poller does not see those.
                let is_unjudged = is_incomplete(&row.readiness) && !has_passing_gap(&facts);
                (row, is_in_doubt || is_unjudged)
            }
            Err(error) if error.is_transient() => {
                if !self.rows.contains_key(&key) && !self.is_listed {
                    self.unread.insert(key);
                }
                return Ok(false);
            }
            Err(error) if !self.repositories[key.0].is_whole && !self.rows.contains_key(&key) => {
                return Err(error.into());
            }
            Err(error) => (self.unreadable(key, &error), false),
        };
        row.read_at = Some(now);
        let is_new = !self.unread.remove(&key) && self.is_listed;
        let last = self.rows.get(&key);
        row.delta = match last {
            Some(last) => Delta::between(&json!(last.snapshot), &json!(row.snapshot)),
            None if is_new => Delta::between(&json!({}), &json!({ "state": row.snapshot.state })),
            None => Delta::default(),
        };
        row.changed_at =
            (!row.delta.is_empty()).then_some(now).or(last.and_then(|it| it.changed_at));
        self.rows.insert(key, row);
        Ok(is_in_doubt)
    }

    fn row(&self, key: Key, facts: &PrFacts, readiness: Readiness) -> Row {
        let (name, repository) = (self.name(key), &self.repositories[key.0]);
        let snapshot = Snapshot::of(facts, &readiness, self.last_snapshot(key));
        let queue = match (self.options.until, self.rows.get(&key)) {
            (Until::Merged, last) => (last.map_or(Queue::Unasked, |last| last.queue.clone()))
                .after(facts, || repository.gate.forge().queue_removals(facts)),
            _ => Queue::Outside,
        };
        Row::new(name, readiness, snapshot, queue, &self.options)
    }

    /// One pull request that cannot be read does not end the watch of the others.
    fn unreadable(&self, key: Key, error: &ForgeError) -> Row {
        let mut known = build!(PrFacts { number: key.1 });
        known.repository.name_with_owner.clone_from(&self.repositories[key.0].name);
        let readiness = Readiness::unreadable(&known, &error.to_string(), false);
        let mut snapshot = self.last_snapshot(key).cloned().unwrap_or_default();
        snapshot.blockers = Snapshot::of(&known, &readiness, None).blockers;
        let row = Row::new(self.name(key), readiness, snapshot, Queue::Outside, &self.options);
        Row { standing: Standing::Impossible(error.to_string()), ..row }
    }

    fn last_snapshot(&self, key: Key) -> Option<&Snapshot> {
        self.rows.get(&key).map(|row| &row.snapshot).or(self.remembered.get(&self.name(key)))
    }
}
