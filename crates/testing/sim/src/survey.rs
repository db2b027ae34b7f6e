//! Many histories, and their totals.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::{fmt, io, panic, thread};

use crate::history::History;
use crate::oracle::Violation;
use crate::tally::Tally;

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

impl fmt::Display for Survey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally {
            histories,
            steps,
            events,
            rounds,
            merges,
            removals,
            batches,
            faults,
            stops,
            races,
        } = &self.tally;
        let mut row = |count: u64, name: &str| writeln!(formatter, "{count:>10}  {name}");
        row(*histories, "histories")?;
        row(*steps, "steps")?;
        row(*events, "events")?;
        row(faults.values().sum(), "faults")?;
        faults.iter().try_for_each(|(kind, count)| row(*count, &format!("  {kind}")))?;
        row(*rounds, "calls of the fixer")?;
        row(*merges, "merges")?;
        row(*batches, "batches tested")?;
        row(*removals, "local worktrees and branches removed")?;
        row(stops.values().sum(), "stops by a guard")?;
        stops.iter().try_for_each(|(guard, count)| row(*count, &format!("  {guard}")))?;
        row(races.values().sum(), "races lost")?;
        for (race, count) in races {
            row(*count, &format!("  {race:?}, of a budget of {} in a thousand", race.budget()))?;
        }
        row(self.failures.len() as u64, "histories with a violation")
    }
}
