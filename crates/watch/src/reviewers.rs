//! The wait for reviewers: it drives [`drover_review::ReviewWait`], and keeps it between calls.

mod memory;
mod quotas;
mod stall;

use std::cell::OnceCell;
use std::path::Path;
use std::time::Duration;

use drover_facts::{PrFacts, PrNumber, PrState, Sha, Time};
use drover_forge::{Forge, ForgeError, Scope, Targets};
use drover_gate::{Gate, GateError, Judgement};
use drover_respond::Responder;
use drover_review::{
    Deadlines, Policy, Retrigger, ReviewerClass, ReviewerStatus, WaitVerdict, requested_people,
    reviewer_states,
};

use self::memory::Memory;
pub use self::quotas::Quotas;
pub use self::stall::has_stalled;
use crate::error::WatchError;
use crate::poller::{Meter, Poller};

/// How many ticks in a row may fail, other than by a rate limit.
const MAX_FAULTS: u32 = 5;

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
    /// Whether only to say what that would post.
    pub dry_run: bool,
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
pub struct Waiter<'a> {
    /// Judges each reading, and brings the forge and the clock.
    pub gate: &'a Gate<'a>,
    /// Asks reviewers again.
    pub responder: &'a Responder<'a>,
    /// Paces the looks.
    pub meter: Meter,
    /// The repository's state folder, where the wait is kept between calls.
    pub folder: &'a Path,
}

impl<'a> Waiter<'a> {
    /// Returns when every reviewer has finished or stalled, or after one look if so told.
    pub fn wait(&self, options: &WaitOptions) -> Result<Ending, WatchError> {
        let people = OnceCell::new();
        let read =
            || self.take_in(self.gate.forge().pull_request(options.number, Scope::Full)?, &people);
        let (mut facts, mut policy) = read()?;
        let head = pinned_head(options, &facts);
        let path = self.folder.join("reviewer-waits").join(format!("{}.json", options.number));
        let earlier = Memory::load(&path, &head)?;

        let mut retriggers = Vec::new();
        if options.retrigger && facts.state == PrState::Open && facts.head_sha == Some(head.clone())
        {
            let now = self.gate.clock().now();
            for status in reviewer_states(&facts, &policy, now).iter().filter(|it| it.blocks()) {
                let occasion = memory::occasion(earlier.as_ref(), status, options.deadlines, now);
                let quota = Quotas::in_folder(self.folder).until(&status.name)?;
                let done = self.responder.retrigger(
                    &facts,
                    &policy,
                    status,
                    occasion,
                    quota,
                    options.dry_run,
                )?;
                retriggers.push((status.name.clone(), done));
            }
            if retriggers.iter().any(|(_, done)| !matches!(done, Retrigger::Leave { .. })) {
                (facts, policy) = read()?;
            }
        }

        let now = self.gate.clock().now();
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
        let mut poller = Poller::new(self.gate.clock(), self.meter.clone());
        poller.add(self.gate.forge(), Targets::Named(vec![options.number]));
        let mut is_just_read = true;
        let mut first_look = Some(now);
        loop {
            let now = first_look.take().unwrap_or_else(|| self.gate.clock().now());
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
                (facts, policy) = self.take_in(changed, &people)?;
            }
        }
    }

    /// The facts and the policy of one reading. With nobody else to wait for, the policy names the
    /// `people` who were requested at the first look.
    fn take_in(
        &self,
        facts: PrFacts,
        people: &OnceCell<Vec<String>>,
    ) -> Result<(PrFacts, Policy), WatchError> {
        let Judgement { mut facts, settings, readiness, .. } = self.gate.judge(facts)?;
        let mut policy = settings.readiness.review;
        match facts.policy.gap() {
            _ if !policy.reviewers().is_empty() => {}
            // Without the configuration, nobody knows whom it names.
            Some(gap) => facts.review_requests.mark_unknown(gap),
            None => {
                let people =
                    people.get_or_init(|| match readiness.reviewers.iter().any(|it| it.awaited) {
                        true => Vec::new(),
                        false => requested_people(&facts, &policy),
                    });
                policy = policy.with_reviewers(people).map_err(GateError::Reviewers)?;
            }
        }
        Quotas::in_folder(self.folder).note(&readiness.reviewers, self.gate.clock().now())?;
        Ok((facts, policy))
    }

    /// Sleeps until a look succeeds, and gives the new reading if anything changed. No reviewer is
    /// judged to have stalled while the forge cannot be seen.
    fn next_look(
        &self,
        poller: &mut Poller<'a, dyn Forge + 'a>,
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
            let is_late = deadline.is_some_and(|deadline| self.gate.clock().now() >= deadline);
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
        Some(head) => known.find(|sha| sha.starts_with(head)).or(Some(head)),
        None => known.next(),
    };
    whole.cloned().unwrap_or_default()
}
