//! A fleet with culprits and flaky runs, and three ways to land it. No log helps any of them.

use std::hash::{DefaultHasher, Hash, Hasher};

use drover_facts::{PrNumber, Sha};
use drover_gate::TrainSettings;
use drover_train::{Blame, Member, Search, Tested, settle};

/// A fleet, its CI, and what landing it has cost.
#[derive(Default)]
pub(crate) struct Model {
    pub(crate) queue: Vec<u32>,
    /// Each is a set of pull requests that break the tests once they are all there.
    pub(crate) faults: Vec<Vec<u32>>,
    /// How often a run fails for no reason.
    pub(crate) flakiness: f64,
    pub(crate) seed: u64,
    pub(crate) runs: u32,
    /// How many runs came one after another.
    pub(crate) rounds: u32,
    pub(crate) landed: Vec<u32>,
    pub(crate) ejected: Vec<u32>,
}

impl Model {
    pub(crate) fn new(size: u32, faults: &[&[u32]]) -> Self {
        let faults = faults.iter().map(|fault| fault.to_vec()).collect();
        Self { queue: (1..=size).collect(), faults, ..Self::default() }
    }

    /// A hundred, of which each is a culprit by that chance. One run in fifty is flaky.
    pub(crate) fn random(seed: u64, culprits: f64) -> Self {
        let faults = (1..=100).filter(|number| chance((seed, "culprit", number)) < culprits);
        let faults = faults.map(|number| vec![number]).collect();
        Self { faults, flakiness: 0.02, seed, ..Self::new(100, &[]) }
    }

    pub(crate) fn good_ones_ejected(&self) -> usize {
        self.ejected.iter().filter(|it| !self.faults.iter().any(|fault| fault.contains(it))).count()
    }

    /// As Drover's planner has it.
    pub(crate) fn by_train(mut self, mut is_base_green: bool, limits: TrainSettings) -> Self {
        let mut search = Search::default();
        loop {
            let queue: Vec<_> = self
                .queue
                .iter()
                .map(|it| Member { number: PrNumber(*it), head: Sha::default() })
                .collect();
            let round = search.next(&queue, is_base_green, limits);
            if round.is_empty() {
                return self;
            }
            self.rounds += 1;
            let trees: Vec<_> = round.iter().map(|batch| self.tree(&numbers(batch))).collect();
            let results = round.iter().map(|batch| {
                if self.passes(&numbers(batch)) { Tested::Green } else { Tested::Red }
            });
            let Ok(settled) = settle(&Vec::from_iter(results)) else { return self };
            let green = settled.green.map_or(&[][..], |place| &round[place]);
            is_base_green |= settled.green.is_some();
            search.landed(green);
            self.land(&numbers(green));
            match settled
                .red
                .map(|it| search.failed(&round[it][green.len()..], &trees[it], is_base_green, None))
            {
                Some(Blame::Member(member)) => self.eject(member.number.0),
                Some(Blame::Base) => return self,
                Some(Blame::Nobody) | None => {}
            }
        }
    }

    /// One at a time, with one more run after a failure.
    pub(crate) fn by_lane(mut self) -> Self {
        for number in self.queue.clone() {
            match self.passes(&[number]) || self.passes(&[number]) {
                true => self.land(&[number]),
                false => self.eject(number),
            }
        }
        Self { rounds: self.runs, ..self }
    }

    /// As bors does: both halves of a red batch are tested, and one that fails alone is out.
    pub(crate) fn by_halving(mut self) -> Self {
        let mut batches: Vec<_> = self.queue.chunks(25).rev().map(<[u32]>::to_vec).collect();
        while let Some(batch) = batches.pop() {
            match &batch[..] {
                _ if self.passes(&batch) => self.land(&batch),
                [only] => self.eject(*only),
                _ => batches
                    .extend([batch[batch.len() / 2..].to_vec(), batch[..batch.len() / 2].to_vec()]),
            }
        }
        Self { rounds: self.runs, ..self }
    }

    fn passes(&mut self, batch: &[u32]) -> bool {
        self.runs += 1;
        let is_there = |number| batch.contains(number) || self.landed.contains(number);
        let is_broken = self.faults.iter().any(|fault| fault.iter().all(is_there));
        !is_broken && chance((self.seed, "run", self.runs)) >= self.flakiness
    }

    fn tree(&self, batch: &[u32]) -> Sha {
        let all: std::collections::BTreeSet<_> = self.landed.iter().chain(batch).collect();
        format!("{all:?}").into()
    }

    fn land(&mut self, batch: &[u32]) {
        self.queue.retain(|number| !batch.contains(number));
        self.landed.extend(batch);
    }

    fn eject(&mut self, number: u32) {
        self.queue.retain(|other| *other != number);
        self.ejected.push(number);
    }
}

fn numbers(batch: &[Member]) -> Vec<u32> {
    batch.iter().map(|member| member.number.0).collect()
}

/// From 0 to 1, and the same for the same key.
fn chance(key: impl Hash) -> f64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish() as f64 / u64::MAX as f64
}
