//! What every simulated program shares: the world, the oracle, and the faults that are under way.

use std::collections::BTreeMap;
use std::fmt::Arguments;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use drover_facts::{PrFacts, Time};
use drover_forge::ForgeError;

use crate::event::Conclusion;
use crate::history::{Act, Fault, Gap, History, Moment, Move};
use crate::oracle::{Look, Oracle, Runner};
use crate::tally::Tally;
use crate::world::{Id, World};

pub(crate) struct Stage {
    pub(crate) scratch: PathBuf,
    state: Mutex<State>,
}

pub(crate) struct State {
    pub(crate) world: World,
    pub(crate) oracle: Oracle,
    pub(crate) tally: Tally,
    pub(crate) trace: Option<Vec<String>>,
    pub(crate) step: u32,
    pub(crate) runners: u32,
    /// The moves that are yet to come.
    pub(crate) moves: Vec<Move>,
    pub(crate) has_just_written: bool,
    pub(crate) weather: Weather,
    /// The commits that each machine's fixer has made, and how their tests will end.
    pub(crate) made: BTreeMap<(u8, Id), Made>,
    pub(crate) leases: LeaseRefs,
    /// A failure of the simulation's own use of the disk or of git.
    pub(crate) breakdown: Option<io::Error>,
}

/// The texts of leases, by name.
#[derive(Default)]
pub(crate) struct LeaseRefs {
    /// On the forge, each with its version and the machine that wrote it.
    pub(crate) shared: BTreeMap<String, (Id, u8, String)>,
    /// As each machine remembers its own.
    pub(crate) own: BTreeMap<(u8, String), String>,
}

/// A commit that has yet to be pushed.
#[derive(Clone, Copy)]
pub(crate) struct Made {
    pub(crate) tests: Conclusion,
    pub(crate) merges_base: bool,
}

/// The faults that have begun and not yet ended.
#[derive(Default)]
pub(crate) struct Weather {
    pub(crate) kills: bool,
    pub(crate) kills_after_write: bool,
    pub(crate) loses_reply: bool,
    times_out: bool,
    down_until: Time,
    limited_until: Time,
    partial: Option<(Gap, u32)>,
    stale: Option<(usize, u32)>,
}

impl Stage {
    pub(crate) fn new(history: &History, scratch: &Path, is_traced: bool) -> Self {
        let state = State {
            world: World::new(history.setting, history.sabotage),
            oracle: Oracle::default(),
            tally: Tally::default(),
            trace: is_traced.then(Vec::new),
            step: 0,
            runners: 0,
            moves: history.moves.clone(),
            has_just_written: false,
            weather: Weather::default(),
            made: BTreeMap::new(),
            leases: LeaseRefs::default(),
            breakdown: None,
        };
        Self { scratch: scratch.to_owned(), state: Mutex::new(state) }
    }

    /// Never hold it across a call into Drover.
    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn folder(&self, machine: u8, name: &str) -> PathBuf {
        self.scratch.join(format!("{machine}-{name}"))
    }
}

impl State {
    pub(crate) fn note(&mut self, line: Arguments<'_>) {
        if let Some(trace) = &mut self.trace {
            trace.push(format!("{:4} {} {line}", self.step, self.world.now.time()));
        }
    }

    pub(crate) fn pass(&mut self, time: Duration) {
        for pull in self.world.pass(time) {
            self.note(format_args!("  the queue merges #{}", pull.number));
            self.oracle.on_queue_merge(&pull);
        }
    }

    /// The first move that is due at this step, and that `may_come`.
    pub(crate) fn take_move(
        &mut self,
        is_write: bool,
        may_come: impl Fn(Act) -> bool,
    ) -> Option<Act> {
        let place = self.moves.iter().position(|it| {
            let is_moment = match it.moment {
                Moment::Any => true,
                Moment::Write => is_write,
                Moment::AfterWrite => self.has_just_written,
            };
            it.step <= self.step && is_moment && may_come(it.act)
        })?;
        let act = self.moves.remove(place).act;
        self.note(format_args!("* {act:?}"));
        Some(act)
    }

    pub(crate) fn begin(&mut self, fault: Fault) {
        let (weather, now) = (&mut self.weather, self.world.now);
        let after = |seconds: u32| now + Duration::from_secs(seconds.into());
        match fault {
            Fault::Timeout => weather.times_out = true,
            Fault::Outage(seconds) => weather.down_until = after(seconds),
            Fault::RateLimit(seconds) => weather.limited_until = after(seconds),
            Fault::LostReply => weather.loses_reply = true,
            Fault::Partial(gap, readings) => weather.partial = Some((gap, readings)),
            Fault::Stale(readings, changes) => weather.stale = Some((changes, readings)),
            Fault::Kill => weather.kills = true,
            Fault::KillAfterWrite => weather.kills_after_write = true,
        }
    }

    /// Counts a fault that a program has met, as against one that was only planned.
    pub(crate) fn strike(&mut self, kind: &'static str) {
        self.note(format_args!("  ! {kind}"));
        self.oracle.on_disturbance(self.world.now);
        *self.tally.faults.entry(kind).or_default() += 1;
    }

    /// Lets a request reach the forge, or not. The quota does not bind git.
    pub(crate) fn admit(&mut self, is_git: bool) -> Result<(), ForgeError> {
        let (weather, now) = (&mut self.weather, self.world.now);
        let (kind, error) = if now < weather.down_until {
            ("unreachable", ForgeError::Unreachable("no route".into()))
        } else if now < weather.limited_until && !is_git {
            ("rate limit", ForgeError::RateLimited(weather.limited_until))
        } else if std::mem::take(&mut weather.times_out) {
            ("timeout", ForgeError::Interrupted("timed out".into()))
        } else {
            return Ok(());
        };
        self.strike(kind);
        Err(error)
    }

    /// Reads a pull request, and tells the oracle what was shown.
    pub(crate) fn read(&mut self, runner: Runner, number: u32) -> PrFacts {
        let (gap, lag) = (spend(&mut self.weather.partial), spend(&mut self.weather.stale));
        let now = self.world.pull(number).clone();
        let (at, busy) = (self.world.now, self.oracle.spend(runner, 0));
        let look = match lag.and_then(|changes| self.world.earlier(number, changes)) {
            Some(earlier) => Look { pull: earlier.clone(), gap, hidden: Some(now), at, busy },
            None => Look { pull: now, gap, hidden: None, at, busy },
        };
        gap.inspect(|_| self.strike("partial read"));
        look.hidden.as_ref().inspect(|_| self.strike("stale read"));
        let facts = self.world.facts(&look.pull, gap);
        self.oracle.show(runner, look);
        facts
    }
}

/// Uses up one of a fault's readings.
fn spend<T: Copy>(fault: &mut Option<(T, u32)>) -> Option<T> {
    let (value, left) = fault.take()?;
    *fault = (left > 1).then(|| (value, left - 1));
    Some(value)
}
