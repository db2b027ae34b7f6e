//! A fleet that is kept in view, as `pr-board` keeps one.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use drover_ci::RedChecks;
use drover_classify::Readiness;
use drover_facts::SystemClock;
use drover_forge::{PrSummary, Targets};
use drover_journal::Entry;
use drover_locate::{Pull, RepoClient, Selection};
use drover_review::{Feedback, Finding};
use drover_watch::{Cancellable, Watch, WatchOptions};

use crate::client::Client;
use crate::error::Error;

/// A fleet that a filter chooses is listed again once in this many ticks, for those that have joined it.
const TICKS_BETWEEN_LISTS: usize = 5;
/// The first tick over more than this many takes long enough that a screenful is read ahead of it.
const LARGE: usize = 100;
const SCREENFUL: usize = 25;
const LOG_LINES: usize = 20;

/// What is learnt of a fleet.
pub enum FleetNews<'a> {
    /// These are open, and may be yet to be read.
    Listed(&'a RepoClient, &'a [PrSummary]),
    /// One has been read.
    Read(&'a RepoClient, &'a Readiness),
    /// A tick has ended, having seen everything unless there is a fault.
    Ticked(Option<String>),
}

/// All that explains one pull request.
#[derive(Debug)]
pub struct Inspection {
    /// Whether it may merge.
    pub readiness: Readiness,
    /// Its open findings.
    pub findings: Vec<Finding>,
    /// Its red checks, with their logs.
    pub red: RedChecks,
    /// What Drover has done to it from this checkout.
    pub journal: Vec<Entry>,
}

impl Client {
    /// Tells of a fleet, and then of each change in it, for as long as `tell` says to go on. Raising
    /// `wake` brings the next tick forward. It is an error only if the fleet cannot be listed.
    pub fn follow(
        &self,
        selection: &Selection,
        interval: Duration,
        wake: &AtomicBool,
        tell: &dyn Fn(FleetNews<'_>) -> bool,
    ) -> Result<(), Error> {
        let fleets = self.first_listing(selection, tell)?;
        let gates =
            fleets.iter().map(|(origin, _)| self.gate(origin)).collect::<Result<Vec<_>, _>>()?;
        let clock = Cancellable::new(&SystemClock, Some(wake));
        let mut watch = Watch::new(
            &clock,
            self.meter.clone(),
            WatchOptions { interval, ..WatchOptions::default() },
        );
        let is_filtered = !selection.filters().is_empty();
        for ((origin, pulls), gate) in fleets.iter().zip(&gates) {
            let named = Targets::Named(pulls.iter().map(|pull| pull.number).collect());
            let is_whole = selection.prs.is_empty() && !is_filtered;
            watch.add(
                &origin.repo.name.to_string(),
                gate,
                if is_whole { Targets::Open } else { named },
            );
            origin.forge.read_each(
                if pulls.len() > LARGE { &pulls[..SCREENFUL] } else { &[] },
                &mut |_, facts| {
                    let judged = facts.ok().and_then(|facts| gate.judge(facts).ok());
                    judged.inspect(|it| _ = tell(FleetNews::Read(origin, &it.readiness)));
                },
            );
        }
        for tick in 1.. {
            let failure = watch
                .tick(&|source, row| _ = tell(FleetNews::Read(&fleets[source].0, &row.readiness)))
                .err();
            if !tell(FleetNews::Ticked(
                failure.map(|it| it.to_string()).or(watch.fault().map(ToString::to_string)),
            )) {
                break;
            }
            watch.wait(interval);
            let is_due = wake.swap(false, Relaxed) || tick % TICKS_BETWEEN_LISTS == 0;
            for (source, (origin, _)) in fleets
                .iter()
                .enumerate()
                .filter(|_| is_due && is_filtered && selection.prs.is_empty())
            {
                // A failure here is the next tick's too.
                _ = selection.list_open(origin, &mut |page| {
                    page.iter().for_each(|it| watch.include(source, it.number))
                });
            }
        }
        Ok(())
    }

    fn first_listing(
        &self,
        selection: &Selection,
        tell: &dyn Fn(FleetNews<'_>) -> bool,
    ) -> Result<Vec<(RepoClient, Vec<PrSummary>)>, Error> {
        let mut fleets = Vec::new();
        for source in selection.sources(&self.locator)? {
            let (source, mut pulls) = (source?, Vec::new());
            selection.list(&source, &mut |page| {
                tell(FleetNews::Listed(&source.origin, &page));
                pulls.extend(page);
            })?;
            fleets.push((source.origin, pulls));
        }
        Ok(fleets)
    }

    /// Reads one pull request with its findings, its failed logs and its journal. It marks nothing as seen.
    pub fn inspect(&self, pull: &Pull) -> Result<Inspection, Error> {
        let gate = self.gate(&pull.origin)?;
        let judgement = gate.read(pull.number)?;
        let journal = self
            .story(&pull.origin.repo, pull.number, None)
            .inspect_err(|error| self.warning(error));
        Ok(Inspection {
            findings: Feedback::open(&judgement.facts, judgement.review_policy()).findings,
            red: RedChecks::of(&gate, &judgement, LOG_LINES, |_| true),
            journal: journal.unwrap_or_default(),
            readiness: judgement.readiness,
        })
    }
}
