//! What the loop asks of this machine.

use chrono::{TimeDelta, Utc};
use drover_autopilot::{CheckFailure, Host, LoopPolicy, Reading};
use drover_ci::RedChecks;
use drover_exec::Exec;
use drover_facts::{PrFacts, PrNumber, Time};
use drover_gate::Gate;
use drover_locate::RepoClient;
use drover_review::{Deadlines, ReviewerStatus};
use drover_watch::reviewers::Quotas;
use drover_worktree::teardown;

use super::request::LoopRequest;
use crate::client::Client;

/// What a comment can hold, less its marker.
const LONGEST_WALKTHROUGH: usize = 60_000;
const LINES_IN_A_BRIEF: usize = 40;

pub(super) struct Machine<'a> {
    pub(super) request: &'a LoopRequest,
    pub(super) client: &'a Client,
    pub(super) origin: &'a RepoClient,
    pub(super) gate: &'a Gate<'a>,
    pub(super) quotas: Quotas,
    pub(super) progress: &'a (dyn Fn(PrNumber, &str) + Sync),
}

impl Host for Machine<'_> {
    fn terms(&self, facts: &mut PrFacts) -> Result<LoopPolicy, String> {
        let judgement = self.gate.judge(facts.clone()).map_err(|error| error.to_string())?;
        let settings = judgement.settings;
        *facts = judgement.facts;
        let soft = TimeDelta::from_std(self.request.reviewer_timeout).unwrap_or_default();
        let (merge, rounds) = (settings.merge, settings.rounds);
        Ok(LoopPolicy {
            gate: settings.readiness,
            authority: self.request.authority.unwrap_or(merge.authority),
            eligibility: merge.eligibility,
            method: merge.method,
            coupled: merge.coupled,
            max_rounds: self
                .request
                .max_rounds
                .or(rounds.max_rounds)
                .unwrap_or(LoopPolicy::default().max_rounds),
            resolving: rounds.resolve_threads,
            on_conflict: rounds.on_conflict,
            deadlines: Deadlines { soft, hard: soft * 5 / 2, grace: soft * 3 / 8 },
        })
    }

    fn failures(&self, reading: &Reading, names: &[String]) -> Vec<CheckFailure> {
        let Ok(judgement) = self.gate.judge(reading.facts.clone()) else { return Vec::new() };
        let red =
            RedChecks::of(self.gate, &judgement, LINES_IN_A_BRIEF, |it| names.contains(&it.name));
        let brief = |it: drover_ci::Failure| CheckFailure {
            excerpt: it.excerpt(),
            name: it.name,
            url: it.url,
            step: it.step,
        };
        red.failures.into_iter().map(brief).collect()
    }

    fn quotas(&self, reviewers: &[ReviewerStatus]) -> Vec<(String, Time)> {
        if !self.request.options.dry_run && !reviewers.is_empty() {
            _ = self.quotas.note(reviewers, Utc::now()).inspect_err(|it| self.client.warning(it));
        }
        let until =
            |it: &ReviewerStatus| Some((it.name.clone(), self.quotas.until(&it.name).ok()??));
        reviewers.iter().filter_map(until).collect()
    }

    fn walkthrough(&self, facts: &PrFacts, outline: String) -> Result<String, String> {
        let Some(mut command) = self.request.walkthrough.as_ref().and_then(|it| it.command())
        else {
            return Ok(outline);
        };
        command.env("DROVER_PR", facts.number.to_string());
        command.env("DROVER_HEAD", facts.head_sha.clone().unwrap_or_default().as_str());
        let failed = |how: &dyn std::fmt::Display| format!("--walkthrough: {how}");
        let run =
            Exec::new(&mut command, self.request.fixer_timeout).stdin(outline.as_bytes()).run();
        let output = run.map_err(|error| failed(&error))?;
        match output.stdout.text().trim() {
            _ if !output.status.success() => {
                Err(failed(&format!("it ended with {}; mend it", output.status)))
            }
            text if text.is_empty() || text.len() > LONGEST_WALKTHROUGH => {
                Err(failed(&format!("it must print from 1 to {LONGEST_WALKTHROUGH} bytes")))
            }
            text => Ok(text.to_owned()),
        }
    }

    fn tear_down(&self, facts: &PrFacts) -> Option<teardown::TeardownReport> {
        self.client.after_merge(self.origin, facts, None, self.request.options.keep_branch)
    }

    fn progress(&self, number: PrNumber, news: &str) {
        (self.progress)(number, news);
    }
}
