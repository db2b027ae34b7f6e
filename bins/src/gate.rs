//! The one way in which every binary asks whether a pull request is ready.

use chrono::Utc;
use drover_classify::{Expect, Readiness, assess};
use drover_facts::{PrFacts, Sha};

use crate::context::Context;
use crate::error::Error;
use crate::settings::Settings;

/// The flags that loosen the gate. They win over the base's policy.
#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct GateFlags {
    /// Accept a head with no checks, although the repository runs CI
    #[arg(long)]
    pub(crate) allow_no_checks: bool,
    /// Accept a head that trails its base, where the forge allows it
    #[arg(long)]
    pub(crate) allow_behind: bool,
}

impl GateFlags {
    /// The settings for a pull request, with these flags applied.
    pub(crate) fn settings(&self, context: &Context, facts: &PrFacts) -> Result<Settings, Error> {
        let mut settings = Settings::of(facts, &context.environment)?;
        settings.gate.allow_behind |= self.allow_behind;
        if self.allow_no_checks {
            settings.gate.checks.expect = Expect::Never;
        }
        Ok(settings)
    }

    /// Judges the facts as of the time when they were read.
    pub(crate) fn assess(
        &self,
        context: &Context,
        facts: &PrFacts,
        expected_head: Option<&Sha>,
    ) -> Result<Readiness, Error> {
        let mut options = self.settings(context, facts)?.gate;
        options.expected_head = expected_head.cloned();
        Ok(assess(facts, &options, facts.read_at.unwrap_or_else(Utc::now)))
    }
}
