//! Keeps up with many pull requests by reading only those that changed.

mod pace;
mod source;

use std::time::Duration;

use drover_facts::{Clock, PrFacts, PrNumber, Time};
use drover_forge::{ForgeError, ReadForge, Targets};

pub use self::pace::Meter;
use self::source::Source;

/// How long a forge may fail in passing ways before the failure is taken to last.
const PATIENCE: Duration = Duration::from_mins(30);
const LONGEST_BACKOFF: Duration = Duration::from_mins(5);

/// One pull request, read in full.
#[derive(Debug)]
pub struct Update {
    /// Its repository, as [`Poller::add`] numbered it.
    pub source: usize,
    /// Its number.
    pub number: PrNumber,
    /// What was read, which may equal the last reading. A failure that may pass is tried again.
    pub facts: Result<PrFacts, ForgeError>,
}

/// Polls one or more repositories: call [`tick`](Self::tick) and [`wait`](Self::wait) in turn.
///
/// It keeps a few words for each pull request, and no facts.
pub struct Poller<'a, F: ?Sized> {
    clock: &'a dyn Clock,
    meter: Meter,
    sources: Vec<Source<'a, F>>,
    has_connected: bool,
    outage: Option<Outage>,
}

/// A run of ticks that failed.
struct Outage {
    since: Time,
    ticks: u32,
    error: ForgeError,
}

impl<'a, F: ReadForge + ?Sized> Poller<'a, F> {
    /// A poller that paces itself by `meter`, which the forges' connections should feed.
    pub fn new(clock: &'a dyn Clock, meter: Meter) -> Self {
        Self { clock, meter, sources: Vec::new(), has_connected: false, outage: None }
    }

    /// Adds a repository, and returns its number. They count from zero.
    pub fn add(&mut self, forge: &'a F, targets: Targets) -> usize {
        self.sources.push(Source::new(forge, targets));
        self.sources.len() - 1
    }

    /// Has the next tick read a pull request, changed or not, even if it is no longer open.
    pub fn reread(&mut self, source: usize, number: PrNumber) {
        self.sources.get_mut(source).into_iter().for_each(|source| source.reread(number));
    }

    /// Adds a pull request to those that are named.
    pub fn include(&mut self, source: usize, number: PrNumber) {
        self.sources.get_mut(source).into_iter().for_each(|source| source.include(number));
    }

    /// Stops looking at a named pull request.
    pub fn forget(&mut self, source: usize, number: PrNumber) {
        self.sources.get_mut(source).into_iter().for_each(|source| source.forget(number));
    }

    /// Probes, and hands over each pull request that is new, has changed or has left the open list.
    /// A few others are read too, so that each is read about every half hour.
    ///
    /// A passing failure is no error: see [`fault`](Self::fault). No change is lost to one.
    pub fn tick(&mut self, each: &mut dyn FnMut(Update)) -> Result<(), ForgeError> {
        let now = self.clock.now();
        let mut fault = None;
        for (index, source) in self.sources.iter_mut().enumerate() {
            match source
                .tick(now, &mut |number, facts| each(Update { source: index, number, facts }))
            {
                Ok(()) => self.has_connected = true,
                // An address that has never answered is more likely wrong than down.
                Err(error @ ForgeError::Unreachable(_)) if !self.has_connected => {
                    return Err(error);
                }
                Err(error @ ForgeError::RateLimited(_)) => {
                    fault = Some(error);
                    break;
                }
                Err(error) if error.is_transient() => fault = Some(error),
                Err(error) => return Err(error),
            }
        }
        let earlier = self.outage.take();
        let Some(error) = fault else { return Ok(()) };
        let (since, ticks) = earlier.map_or((now, 0), |earlier| match earlier.error {
            ForgeError::RateLimited(_) => (now, earlier.ticks + 1),
            _ => (earlier.since, earlier.ticks + 1),
        });
        if !matches!(error, ForgeError::RateLimited(_)) && self.clock.since(since) > PATIENCE {
            return Err(error);
        }
        self.outage = Some(Outage { since, ticks, error });
        Ok(())
    }

    /// The passing failure that kept the last tick from seeing everything.
    pub fn fault(&self) -> Option<&ForgeError> {
        self.outage.as_ref().map(|outage| &outage.error)
    }

    /// Sleeps for `interval`, less after a write, or longer where the quota or a failure demands, and says whether to
    /// tick again. The last tick falls on the deadline, if the forge allows one then.
    pub fn wait(&mut self, interval: Duration, deadline: Option<Time>) -> bool {
        let now = self.clock.now();
        let until = |time: Time| (time - now).to_std().unwrap_or_default();
        let mut demanded = self.meter.take_pause(now);
        let mut wanted =
            self.sources.iter().map(|it| it.forge.next_look(interval)).min().unwrap_or(interval);
        if let Some(Outage { ticks, error, .. }) = &self.outage {
            wanted = wanted.max(interval.saturating_mul(1 << ticks.min(&16)).min(LONGEST_BACKOFF));
            if let ForgeError::RateLimited(lifts) = error {
                demanded = demanded.max(until(*lifts));
            }
        }
        let left = deadline.map_or(Duration::MAX, until);
        self.clock.sleep(wanted.max(demanded).min(left));
        demanded < left
    }
}
