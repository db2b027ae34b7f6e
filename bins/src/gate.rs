//! The one way in which every binary asks whether a pull request is ready, and who reviews it.

mod trust;

use std::path::PathBuf;

use chrono::Utc;
use drover_classify::{Expect, Readiness, assess};
use drover_facts::{PrFacts, Sha};

use crate::context::Context;
use crate::error::Error;
use crate::settings::Settings;

/// The flags that change the gate. They win over the base's policy.
#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct GateFlags {
    /// Accept a head with no checks, although the repository runs CI
    #[arg(long)]
    pub(crate) allow_no_checks: bool,
    /// Accept a head that trails its base, where the forge allows it
    #[arg(long)]
    pub(crate) allow_behind: bool,
    #[command(flatten)]
    pub(crate) review: ReviewerFlag,
}

/// The flags that say who reviews, and whose words count.
#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct ReviewerFlag {
    /// The reviewers, in place of drover.reviewers: names such as coderabbit, or human:LOGIN
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub(crate) reviewers: Vec<String>,
    /// Trust lists, in place of drover.trust: trusted_users, trusted_bots, and so on
    #[arg(long, value_name = "FILE")]
    trust_config: Option<PathBuf>,
}

impl From<ReviewerFlag> for GateFlags {
    fn from(review: ReviewerFlag) -> Self {
        Self { review, ..Self::default() }
    }
}

impl GateFlags {
    /// The settings for a pull request, with these flags applied. To judge its reviews, use
    /// [`complete`](Self::complete).
    pub(crate) fn settings(&self, context: &Context, facts: &PrFacts) -> Result<Settings, Error> {
        let mut settings = Settings::of(facts, &context.environment)?;
        let gate = &mut settings.gate;
        gate.allow_behind |= self.allow_behind;
        gate.is_elsewhere = context.is_elsewhere(facts);
        if self.allow_no_checks {
            gate.checks.expect = Expect::Never;
        }
        let review = gate.review.clone().with_reviewers(&self.review.reviewers);
        let review = review.map_err(|error| Error::Usage(format!("--reviewers: {error}")))?;
        gate.review = match facts.repository.has_no_bot_accounts {
            true => review.without_bot_accounts(),
            false => review,
        };
        Ok(settings)
    }

    /// The settings, once they and the facts hold whatever further look-ups they call for.
    pub(crate) fn complete(
        &self,
        context: &Context,
        facts: &mut PrFacts,
    ) -> Result<Settings, Error> {
        let mut settings = self.settings(context, facts)?;
        let now = facts.read_at.unwrap_or_else(Utc::now);
        let lists = self.review.trust_config.as_deref();
        let review = trust::apply(context, lists, facts, settings.gate.review)?;
        settings.gate.review = context.lookups.complete(facts, review, now);
        Ok(settings)
    }

    /// Judges the facts as of the time when they were read.
    pub(crate) fn assess(
        &self,
        context: &Context,
        facts: &PrFacts,
        expected_head: Option<&Sha>,
    ) -> Result<Readiness, Error> {
        let mut facts = facts.clone();
        let mut options = self.complete(context, &mut facts)?.gate;
        options.expected_head = expected_head.cloned();
        Ok(assess(&facts, &options, facts.read_at.unwrap_or_else(Utc::now)))
    }
}
