//! The wait for reviewers: it drives [`drover_review::ReviewWait`], and keeps it between calls.

mod memory;
mod quotas;

use std::path::Path;
use std::time::Duration;

use drover_facts::{Clock, PrFacts, PrNumber, PrState, Sha, Time};
use drover_forge::{ForgeError, ReadForge, Scope, Targets};
use drover_review::{
    Deadlines, Occasion, Policy, Retrigger, ReviewerClass, ReviewerStatus, WaitVerdict,
    reviewer_states,
};
use drover_store::StoreError;

use self::memory::Memory;
pub use self::quotas::Quotas;
use crate::{Meter, Poller};

/// How many ticks in a row may fail, other than by a rate limit.
const MAX_FAULTS: u32 = 5;

/// What a wait leaves to its caller, who has the configuration and the means to write.
pub trait Host {
    /// The caller's error.
    type Error: From<ForgeError> + From<StoreError>;

    /// The policy for a new reading, which may gain further facts.
    fn policy(&self, facts: &mut PrFacts) -> Result<Policy, Self::Error>;

    /// Decides by [`drover_review::retrigger`], and does it unless this is a dry run.
    fn retrigger(
        &self,
        facts: &PrFacts,
        policy: &Policy,
        status: &ReviewerStatus,
        occasion: Occasion,
        quota_until: Option<Time>,
    ) -> Result<Retrigger, Self::Error>;
}

/// What to wait for, and how long.
#[derive(Debug, Clone, Default)]
pub struct WaitOptions {
    /// The pull request.
    pub number: PrNumber,
    /// The head, whole or abbreviated; by default the one found at the start.
    pub head: Option<Sha>,
    /// When to give up.
    pub deadlines: Deadlines,
    /// The pause between looks. With none there is one look, which goes on from the last call's.
    pub interval: Option<Duration>,
    /// Whether to begin by asking again those who have not reviewed.
    pub retrigger: bool,
}

/// How a wait ended.
#[derive(Debug, Clone)]
pub struct Ending {
    /// Why.
    pub verdict: WaitVerdict,
    /// The head that was waited on.
    pub head: Sha,
    /// The head at the last look.
    pub live_head: Option<Sha>,
    /// The reviewers that were waited for.
    pub reviewers: Vec<(ReviewerStatus, ReviewerClass)>,
    /// What [`WaitOptions::retrigger`] came to, by reviewer.
    pub retriggers: Vec<(String, Retrigger)>,
}

/// Waits for reviewers in one repository.
pub struct Waiter<'a, F: ?Sized> {
    forge: &'a F,
    clock: &'a dyn Clock,
    meter: Meter,
    folder: &'a Path,
}

impl<'a, F: ReadForge + ?Sized> Waiter<'a, F> {
    /// A waiter that keeps its memory in the repository's state `folder`.
    pub fn new(forge: &'a F, clock: &'a dyn Clock, meter: Meter, folder: &'a Path) -> Self {
        Self { forge, clock, meter, folder }
    }

    /// Returns when every reviewer has finished or stalled, or after one look if so told.
    pub fn wait<H: Host>(&self, options: &WaitOptions, host: &H) -> Result<Ending, H::Error> {
        let read = || self.take_in(self.forge.pull_request(options.number, Scope::Full)?, host);
        let (mut facts, mut policy) = read()?;
        let head = pinned_head(options, &facts);
        let path = self.folder.join("reviewer-waits").join(format!("{}.json", options.number));
        let earlier = Memory::load(&path, &head)?;

        let mut retriggers = Vec::new();
        if options.retrigger && facts.state == PrState::Open && facts.head_sha == Some(head.clone())
        {
            let now = self.clock.now();
            for status in reviewer_states(&facts, &policy, now).iter().filter(|it| it.blocks()) {
                let occasion = memory::occasion(earlier.as_ref(), status, options.deadlines, now);
                let quota = Quotas::in_folder(self.folder).until(&status.name)?;
                let done = host.retrigger(&facts, &policy, status, occasion, quota)?;
                retriggers.push((status.name.clone(), done));
            }
            if retriggers.iter().any(|(_, done)| !matches!(done, Retrigger::Leave { .. })) {
                (facts, policy) = read()?;
            }
        }

        let now = self.clock.now();
        let statuses = reviewer_states(&facts, &policy, now).into_iter();
        let named = statuses.filter(|status| policy.reviewers().contains(&status.name));
        let named = named.map(|status| (status.name, status.retriggered_at)).collect();
        let is_resumed = options.interval.is_none()
            && !retriggers.iter().any(|(_, done)| matches!(done, Retrigger::Ask { .. }));
        let mut memory = match earlier.filter(|it| is_resumed && it.has_terms(&named)) {
            Some(memory) => memory,
            None => Memory::new(head.clone(), named, now),
        };

        let deadline = now.checked_add_signed(options.deadlines.hard);
        let mut poller = Poller::new(self.clock, self.meter.clone());
        poller.add(self.forge, Targets::Named(vec![options.number]));
        let mut is_just_read = true;
        loop {
            let now = self.clock.now();
            let statuses = reviewer_states(&facts, &policy, now);
            let outcome = memory.wait.observe(&facts, &statuses, options.deadlines, now);
            let waiting = options.interval.filter(|_| outcome.verdict == WaitVerdict::StillWaiting);
            // A probe cannot see every reaction, so no verdict rests on one alone.
            if waiting.is_none() && !is_just_read {
                ((facts, policy), is_just_read) = (read()?, true);
                continue;
            }
            let Some(interval) = waiting else {
                memory.note_stalls(&outcome, &statuses);
                memory.save(&path)?;
                let classed = outcome.reviewers.into_iter().filter_map(|(name, class)| {
                    Some((statuses.iter().find(|status| status.name == name)?.clone(), class))
                });
                let (verdict, live_head) = (outcome.verdict, facts.head_sha);
                let reviewers = classed.collect();
                return Ok(Ending { verdict, head, live_head, reviewers, retriggers });
            };
            let changed = self.next_look(&mut poller, interval, deadline)?;
            is_just_read = changed.is_some();
            if let Some(changed) = changed {
                (facts, policy) = self.take_in(changed, host)?;
            }
        }
    }

    fn take_in<H: Host>(
        &self,
        mut facts: PrFacts,
        host: &H,
    ) -> Result<(PrFacts, Policy), H::Error> {
        let policy = host.policy(&mut facts)?;
        // Without the configuration, nobody knows whom it names.
        if let Some(gap) = facts.policy.gap().filter(|_| policy.reviewers().is_empty()) {
            facts.review_requests.mark_unknown(gap);
        }
        let now = self.clock.now();
        Quotas::in_folder(self.folder).note(&reviewer_states(&facts, &policy, now), now)?;
        Ok((facts, policy))
    }

    /// Sleeps until a look succeeds, and gives the new reading if anything changed. No reviewer is
    /// judged to have stalled while the forge cannot be seen.
    fn next_look(
        &self,
        poller: &mut Poller<'a, F>,
        interval: Duration,
        deadline: Option<Time>,
    ) -> Result<Option<PrFacts>, ForgeError> {
        let mut faults = 0;
        loop {
            poller.wait(interval, deadline);
            let mut reading = None;
            let tick = poller.tick(&mut |update| reading = Some(update.facts));
            let outcome = match (tick, poller.fault()) {
                (Err(error), _) => Err(error),
                (Ok(()), Some(fault)) => Err(fault.clone()),
                (Ok(()), None) => reading.transpose(),
            };
            let Err(error) = outcome else { return outcome };
            faults += u32::from(!matches!(error, ForgeError::RateLimited(_)));
            let is_late = deadline.is_some_and(|deadline| self.clock.now() >= deadline);
            if !error.is_transient() || faults == MAX_FAULTS || is_late {
                return Err(error);
            }
        }
    }
}

/// Just after a push, the branch is ahead of what the forge calls the head.
fn pinned_head(options: &WaitOptions, facts: &PrFacts) -> Sha {
    let mut known = facts.branch_sha.iter().chain(&facts.head_sha);
    let whole = match &options.head {
        Some(head) => known.find(|sha| sha.as_str().starts_with(head.as_str())).or(Some(head)),
        None => known.next(),
    };
    whole.cloned().unwrap_or_default()
}
