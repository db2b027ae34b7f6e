//! Many histories, and their totals.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::{fmt, io, panic, thread};

use crate::{History, Race, Violation};

/// What happened in some histories.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tally {
    /// How many there were.
    pub histories: u64,
    /// Requests, pushes, sleeps and starts.
    pub steps: u64,
    /// What people and CI did unasked.
    pub events: u64,
    /// Calls of the fixer.
    pub rounds: u64,
    /// Pull requests that merged.
    pub merges: u64,
    /// The faults that programs met, by kind.
    pub faults: BTreeMap<&'static str, u64>,
    /// The times that a guard stopped the loop, by guard.
    pub stops: BTreeMap<String, u64>,
    /// The races that were lost.
    pub races: BTreeMap<Race, u64>,
}

/// The result of a range of seeds, which is the same on any number of threads.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Survey {
    /// The totals.
    pub tally: Tally,
    /// Each failing seed's first violation.
    pub failures: BTreeMap<u64, Violation>,
}

impl Survey {
    /// Plays the history of each seed.
    pub fn of(seeds: Range<u64>, threads: NonZeroUsize) -> io::Result<Self> {
        let share = |place| Self::of_each(seeds.clone().skip(place).step_by(threads.get()));
        thread::scope(|scope| {
            let workers: Vec<_> =
                (0..threads.get()).map(|place| scope.spawn(move || share(place))).collect();
            workers.into_iter().try_fold(Self::default(), |mut whole, worker| {
                let part = worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))?;
                whole.tally.add(part.tally);
                whole.failures.extend(part.failures);
                Ok(whole)
            })
        })
    }

    fn of_each(seeds: impl Iterator<Item = u64>) -> io::Result<Self> {
        let mut survey = Self::default();
        for seed in seeds {
            let outcome = History::from_seed(seed).play()?;
            survey.tally.add(outcome.tally);
            survey.failures.extend(outcome.violations.into_iter().next().map(|it| (seed, it)));
        }
        Ok(survey)
    }
}

impl Tally {
    fn add(&mut self, other: Self) {
        fn merge<K: Ord>(sums: &mut BTreeMap<K, u64>, counts: BTreeMap<K, u64>) {
            counts.into_iter().for_each(|(key, count)| *sums.entry(key).or_default() += count);
        }
        self.histories += other.histories;
        self.steps += other.steps;
        self.events += other.events;
        self.rounds += other.rounds;
        self.merges += other.merges;
        merge(&mut self.faults, other.faults);
        merge(&mut self.stops, other.stops);
        merge(&mut self.races, other.races);
    }
}

impl fmt::Display for Survey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { histories, steps, events, rounds, merges, faults, stops, races } = &self.tally;
        let mut row = |count: u64, name: &str| writeln!(formatter, "{count:>10}  {name}");
        row(*histories, "histories")?;
        row(*steps, "steps")?;
        row(*events, "events")?;
        row(faults.values().sum(), "faults")?;
        faults.iter().try_for_each(|(kind, count)| row(*count, &format!("  {kind}")))?;
        row(*rounds, "calls of the fixer")?;
        row(*merges, "merges")?;
        row(stops.values().sum(), "stops by a guard")?;
        stops.iter().try_for_each(|(guard, count)| row(*count, &format!("  {guard}")))?;
        row(races.values().sum(), "races lost")?;
        races.iter().try_for_each(|(race, count)| row(*count, &format!("  {race:?}")))?;
        row(self.failures.len() as u64, "histories with a violation")
    }
}
