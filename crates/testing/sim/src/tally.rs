//! What happened, counted.

use std::collections::BTreeMap;

use crate::oracle::Race;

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
    /// Local worktrees and branches that were removed.
    pub removals: u64,
    /// Runs of CI on a train's batches.
    pub batches: u64,
    /// The faults that programs met, by kind.
    pub faults: BTreeMap<&'static str, u64>,
    /// The times that a guard stopped the loop, by guard.
    pub stops: BTreeMap<String, u64>,
    /// The races that were lost.
    pub races: BTreeMap<Race, u64>,
}

impl Tally {
    /// The races that were lost more often than their budgets allow. Chance is given three standard
    /// deviations, which matters only in a small sample.
    pub fn over_budget(&self) -> Vec<Race> {
        let is_over = |race: Race, count: u64| {
            let allowed = race.budget() * self.histories as f64 / 1000.0;
            count as f64 > (allowed + 3.0 * allowed.sqrt()).ceil()
        };
        self.races.iter().filter(|(race, count)| is_over(**race, **count)).map(|it| *it.0).collect()
    }

    pub(crate) fn add(&mut self, other: Self) {
        fn merge<K: Ord>(sums: &mut BTreeMap<K, u64>, counts: BTreeMap<K, u64>) {
            counts.into_iter().for_each(|(key, count)| *sums.entry(key).or_default() += count);
        }
        self.histories += other.histories;
        self.steps += other.steps;
        self.events += other.events;
        self.rounds += other.rounds;
        self.merges += other.merges;
        self.batches += other.batches;
        self.removals += other.removals;
        merge(&mut self.faults, other.faults);
        merge(&mut self.stops, other.stops);
        merge(&mut self.races, other.races);
    }
}
