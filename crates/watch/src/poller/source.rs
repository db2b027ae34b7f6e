//! Which pull requests of one repository need reading.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;
use drover_facts::{MergeState, Mergeable, PrFacts, PrNumber, PrState, Time};
use drover_forge::{ChangeProbe, ForgeError, PrSummary, ProbeMemory, ReadForge, Targets};

use crate::gaps::has_passing_gap;

/// How long a reading is trusted on the word of probes alone.
const TRUSTED_FOR: TimeDelta = TimeDelta::minutes(30);
/// How many lists one tick's routine reading may ask for, which GitHub rounds to one point.
const ROUTINE_LISTS: u32 = 149;
/// The lists in a full read, besides one for each thread.
const LISTS_PER_PULL: u32 = 12;
/// A read that keeps failing is tried at least every two to this power ticks.
const MAX_DOUBLINGS: u32 = 4;

pub(super) struct Source<'a, F: ?Sized> {
    pub(super) forge: &'a F,
    targets: Targets,
    memory: ProbeMemory,
    tracks: BTreeMap<PrNumber, Track>,
}

/// What is remembered of one pull request.
#[derive(Default)]
struct Track {
    /// The last probe, with the last mergeability that was known.
    probe: ChangeProbe,
    read_at: Option<Time>,
    /// The ticks to let pass before it is read; `None` while its last reading stands.
    due_in: Option<u32>,
    failures: u32,
}

impl<'a, F: ReadForge + ?Sized> Source<'a, F> {
    pub(super) fn new(forge: &'a F, targets: Targets) -> Self {
        Self { forge, targets, memory: ProbeMemory::default(), tracks: BTreeMap::new() }
    }

    pub(super) fn reread(&mut self, number: PrNumber) {
        let track = self.tracks.entry(number).or_default();
        track.probe.summary.number = number;
        track.due_in = Some(0);
    }

    pub(super) fn include(&mut self, number: PrNumber) {
        if let Targets::Named(numbers) = &mut self.targets
            && !numbers.contains(&number)
        {
            numbers.push(number);
        }
    }

    pub(super) fn forget(&mut self, number: PrNumber) {
        if let Targets::Named(numbers) = &mut self.targets {
            numbers.retain(|named| *named != number);
            self.tracks.remove(&number);
        }
    }

    pub(super) fn tick(
        &mut self,
        now: Time,
        each: &mut dyn FnMut(PrNumber, Result<PrFacts, ForgeError>),
    ) -> Result<(), ForgeError> {
        if self.targets == Targets::Named(Vec::new()) && self.tracks.is_empty() {
            return Ok(());
        }
        let mut unlisted: BTreeSet<PrNumber> = self.tracks.keys().copied().collect();
        for probe in self.forge.probe(&self.targets, &mut self.memory)? {
            unlisted.remove(&probe.summary.number);
            self.tracks.entry(probe.summary.number).or_default().see(probe);
        }
        let mut due = Vec::new();
        for (number, track) in &mut self.tracks {
            match track.due_in.or(unlisted.contains(number).then_some(0)) {
                Some(0) => due.push(track.probe.summary.clone()),
                later => track.due_in = later.map(|ticks| ticks - 1),
            }
        }
        due.extend(self.routine(now, &unlisted));

        let mut limit = None;
        self.forge.read_each(&due, &mut |number, facts| {
            let Some(track) = self.tracks.get_mut(&number) else { return };
            match &facts {
                Err(error @ ForgeError::RateLimited(_)) => {
                    limit = Some(error.clone());
                    track.due_in = Some(0);
                    return;
                }
                facts => track.record(facts, now),
            }
            // The list can drop a pull request a moment before its state says why.
            let is_open = facts.as_ref().is_ok_and(|facts| facts.state == PrState::Open);
            if unlisted.contains(&number) && track.due_in.is_none() {
                match is_open {
                    true => track.retry(),
                    false => _ = self.tracks.remove(&number),
                }
            }
            each(number, facts);
        });
        limit.map_or(Ok(()), Err)
    }

    /// Once a reading is too old, the oldest ones that fit the budget: a batch costs as much as one.
    fn routine(&self, now: Time, unlisted: &BTreeSet<PrNumber>) -> Vec<PrSummary> {
        let is_idle = |track: &&Track| {
            track.due_in.is_none() && !unlisted.contains(&track.probe.summary.number)
        };
        let mut idle: Vec<&Track> = self.tracks.values().filter(is_idle).collect();
        if !idle.iter().filter_map(|track| track.read_at).any(|at| now - at >= TRUSTED_FOR) {
            return Vec::new();
        }
        idle.sort_by_key(|track| track.read_at);
        let mut lists = 0;
        let fits = |summary: &PrSummary| {
            let is_first = lists == 0;
            lists += LISTS_PER_PULL + summary.thread_count.unwrap_or(0).min(100);
            is_first || lists <= ROUTINE_LISTS
        };
        idle.iter().map(|track| track.probe.summary.clone()).take_while(fits).collect()
    }
}

impl Track {
    fn see(&mut self, mut probe: ChangeProbe) {
        let last = &self.probe;
        if probe.mergeable == Mergeable::Unknown {
            probe.mergeable = last.mergeable.clone();
        }
        if matches!(probe.merge_state, None | Some(MergeState::Unknown)) {
            probe.merge_state = last.merge_state.clone();
        }
        if std::mem::take(&mut probe.is_touched) || probe != *last || self.read_at.is_none() {
            self.due_in = Some(0);
        }
        self.probe = probe;
    }

    fn record(&mut self, facts: &Result<PrFacts, ForgeError>, now: Time) {
        self.read_at = Some(now);
        if let Ok(facts) = facts {
            // Where the reading has none, the forge's next answer is a change, whatever it is.
            self.probe.mergeable = facts.mergeable.clone();
            self.probe.merge_state = facts.merge_state_status.clone();
        }
        match facts.as_ref().map_or_else(ForgeError::is_transient, has_passing_gap) {
            true => self.retry(),
            false => (self.due_in, self.failures) = (None, 0),
        }
    }

    fn retry(&mut self) {
        self.due_in = Some((1 << self.failures.min(MAX_DOUBLINGS)) - 1);
        self.failures = self.failures.saturating_add(1);
    }
}
