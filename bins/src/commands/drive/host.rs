//! What the loop asks of this machine.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::OnceLock;

use chrono::{TimeDelta, Utc};
use drover_autopilot::{CheckFailure, Host, LoopPolicy, Reading};
use drover_exec::Exec;
use drover_facts::{PrFacts, PrNumber, Time};
use drover_review::{Deadlines, ReviewerStatus};
use drover_watch::reviewers::Quotas;
use drover_worktree::teardown::TeardownReport;

use super::Args;
use crate::commands::logs;
use crate::context::{Context, Site};
use crate::error::Error;
use crate::{cleanup, output};

/// What a comment can hold, less its marker.
const LONGEST_WALKTHROUGH: usize = 60_000;

pub(super) struct Machine<'a> {
    args: &'a Args,
    context: &'a Context,
    site: &'a Site,
    quotas: Quotas,
    /// A flag that a base's policy has shown to be wrong.
    misuse: OnceLock<String>,
}

impl<'a> Machine<'a> {
    pub(super) fn new(args: &'a Args, context: &'a Context, site: &'a Site, state: &Path) -> Self {
        Self { args, context, site, quotas: Quotas::in_folder(state), misuse: OnceLock::new() }
    }

    pub(super) fn misuse(&self) -> Result<(), Error> {
        self.misuse.get().map_or(Ok(()), |cause| Err(Error::Usage(cause.clone())))
    }
}

impl Host for Machine<'_> {
    fn terms(&self, facts: &mut PrFacts) -> Result<LoopPolicy, String> {
        let settings =
            self.args.gate.complete(self.context, facts).map_err(|error| match error {
                Error::Usage(cause) => self.misuse.get_or_init(|| cause).clone(),
                error => error.to_string(),
            })?;
        let soft = TimeDelta::from_std(self.args.reviewer_timeout).unwrap_or_default();
        let (merge, rounds) = (settings.merge, settings.rounds);
        Ok(LoopPolicy {
            gate: settings.gate,
            authority: self.args.authority.unwrap_or(merge.authority),
            eligibility: merge.eligibility,
            method: merge.method,
            coupled: merge.coupled,
            max_rounds: self
                .args
                .max_rounds
                .or(rounds.max_rounds)
                .unwrap_or(LoopPolicy::default().max_rounds),
            resolving: rounds.resolve_threads,
            on_conflict: rounds.on_conflict,
            deadlines: Deadlines { soft, hard: soft * 5 / 2, grace: soft * 3 / 8 },
        })
    }

    fn failures(&self, reading: &Reading, names: &[String]) -> Vec<CheckFailure> {
        logs::for_a_fixer(&*self.site.forge, &reading.facts, &reading.terms.gate, names)
    }

    fn quotas(&self, reviewers: &[ReviewerStatus]) -> Vec<(String, Time)> {
        if !self.args.dry_run && !reviewers.is_empty() {
            _ = self.quotas.note(reviewers, Utc::now()).inspect_err(|it| output::warning(it));
        }
        let until =
            |it: &ReviewerStatus| Some((it.name.clone(), self.quotas.until(&it.name).ok()??));
        reviewers.iter().filter_map(until).collect()
    }

    fn walkthrough(&self, facts: &PrFacts, outline: String) -> Result<String, String> {
        let Some(mut command) = self.args.walkthrough.as_ref().and_then(|it| it.command()) else {
            return Ok(outline);
        };
        command.env("DROVER_PR", facts.number.to_string());
        command.env("DROVER_HEAD", facts.head_sha.clone().unwrap_or_default().as_str());
        let failed = |how: &dyn std::fmt::Display| format!("--walkthrough: {how}");
        let run = Exec::new(&mut command, self.args.fixer_timeout).stdin(outline.as_bytes()).run();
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

    fn tear_down(&self, facts: &PrFacts) -> Option<TeardownReport> {
        cleanup::after_merge(self.context, self.site, facts, None, self.args.keep_branch)
    }

    fn progress(&self, number: PrNumber, news: &str) {
        if self.context.is_verbose() || std::io::stderr().is_terminal() {
            output::diagnostic(format_args!("#{number} {news}"));
        }
    }
}
