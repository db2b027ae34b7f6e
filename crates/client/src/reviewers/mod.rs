//! `pr-reviewers`.

mod answer;

use std::cell::OnceCell;

use drover_facts::{PrFacts, Time};
use drover_gate::{Gate, GateError};
use drover_locate::Pull;
use drover_review::{
    Occasion, Policy, Retrigger, ReviewerStatus, requested_people, reviewer_states,
};
use drover_watch::reviewers::{Ending, Host, WaitOptions, Waiter};

pub use self::answer::ReviewersAnswer;
use crate::client::Client;
use crate::error::Error;

impl Client {
    /// Waits for the reviewers of `pull`, whose number `terms` must hold.
    pub fn reviewers(
        &self,
        pull: &Pull,
        terms: &WaitOptions,
        dry_run: bool,
    ) -> Result<Ending, Error> {
        let (gate, folder) =
            (self.gate(&pull.origin)?, self.state_folder(Some(&pull.origin.repo))?);
        let waiter = Waiter::new(gate.forge(), gate.clock(), self.meter.clone(), &folder);
        let wiring = Wiring { client: self, pull, gate: &gate, dry_run, people: OnceCell::new() };
        let ending = waiter.wait(terms, &wiring)?;
        if ending.reviewers.is_empty() && ending.verdict.exit_code() == 0 {
            self.warning("nobody is configured, requested or running; name them with --reviewers");
        }
        Ok(ending)
    }
}

struct Wiring<'a> {
    client: &'a Client,
    pull: &'a Pull,
    gate: &'a Gate<'a>,
    dry_run: bool,
    /// The people who were requested at the first look, if there was nobody else to wait for.
    people: OnceCell<Vec<String>>,
}

impl Host for Wiring<'_> {
    type Error = Error;

    fn policy(&self, facts: &mut PrFacts) -> Result<Policy, Error> {
        let judgement = self.gate.judge(facts.clone())?;
        let policy = judgement.settings.readiness.review;
        *facts = judgement.facts;
        if !policy.reviewers().is_empty() || facts.policy.gap().is_some() {
            return Ok(policy);
        }
        let people = self.people.get_or_init(|| {
            match reviewer_states(facts, &policy, judgement.at).iter().any(|bot| bot.awaited) {
                true => Vec::new(),
                false => requested_people(facts, &policy),
            }
        });
        policy.with_reviewers(people).map_err(|error| GateError::Reviewers(error).into())
    }

    fn retrigger(
        &self,
        facts: &PrFacts,
        policy: &Policy,
        status: &ReviewerStatus,
        occasion: Occasion,
        quota_until: Option<Time>,
    ) -> Result<Retrigger, Error> {
        let responder = self.client.responder(&self.pull.origin, None)?;
        Ok(responder.retrigger(facts, policy, status, occasion, quota_until, self.dry_run)?)
    }
}
