//! The `drover:` block of the base's `sdlc.yaml`, joined with the environment.

use drover_classify::{CheckPolicy, OwnJob, ReadinessOptions};
use drover_config::Mistake;
use drover_facts::{MergeMethod, PrFacts, build};
use drover_review::{Policy, PolicyError, ReviewerEntry, Trust};
use drover_shepherd::CoupledPaths;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::environment::Environment;
use crate::error::Error;

/// The policy that governs one pull request.
#[derive(Debug, Clone, Default)]
pub(crate) struct Settings {
    pub(crate) gate: ReadinessOptions,
    pub(crate) merge: MergeSettings,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Block {
    checks: CheckPolicy,
    reviewers: Vec<ReviewerEntry>,
    trust: Trust,
    merge: MergeSettings,
    #[serde(rename = "loop")]
    _loop: IgnoredAny,
    #[serde(rename = "events")]
    _events: IgnoredAny,
}

/// `drover.merge`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MergeSettings {
    pub(crate) method: Option<MergeMethod>,
    allow_behind: bool,
    pub(crate) coupled: CoupledPaths,
    #[serde(rename = "authority")]
    _authority: IgnoredAny,
    #[serde(rename = "eligibility")]
    _eligibility: IgnoredAny,
}

impl Settings {
    /// The settings for a pull request. A policy that could not be read leaves the defaults here,
    /// and holds readiness by itself.
    pub(crate) fn of(facts: &PrFacts, environment: &Environment) -> Result<Self, Error> {
        let mut settings = match facts.policy.seen() {
            Some(file) => Self::parse(&file.text).map_err(|mistake| {
                Error::Failed(format!("{mistake} (as it stands on {}; mend it there)", file.branch))
            })?,
            None => Self::default(),
        };
        settings.gate.checks.own_job = own_job(environment);
        Ok(settings)
    }

    fn parse(text: &str) -> Result<Self, Mistake> {
        let block: Block = drover_config::drover_block(text)?;
        let review = Policy::new(block.reviewers, block.trust).map_err(|error| {
            let key =
                if matches!(error, PolicyError::TrustedAndNot(_)) { "trust" } else { "reviewers" };
            Mistake::at(text, &["drover", key], &error.to_string())
        })?;
        let allow_behind = block.merge.allow_behind;
        let gate = build!(ReadinessOptions { checks: block.checks, review, allow_behind });
        Ok(Self { gate, merge: block.merge })
    }
}

pub(crate) fn own_job(environment: &Environment) -> Option<OwnJob> {
    Some(build!(OwnJob {
        run_id: environment.get("GITHUB_RUN_ID")?.parse().ok()?,
        key: environment.get("GITHUB_JOB")?.to_owned(),
    }))
}
