//! The `drover:` block of the base's `sdlc.yaml`, joined with the environment.

use drover_classify::{CheckPolicy, OwnJob, ReadinessOptions};
use drover_config::CommandLine;
use drover_config::Mistake;
use drover_facts::{MergeMethod, PrFacts, build};
use drover_gate::{Authority, CoupledPaths, Eligibility, OnConflict};
use drover_review::{Policy, PolicyError, Resolving, ReviewerEntry, Trust};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::environment::Environment;
use crate::error::Error;

/// The policy that governs one pull request.
#[derive(Debug, Clone, Default)]
pub(crate) struct Settings {
    pub(crate) gate: ReadinessOptions,
    pub(crate) merge: MergeSettings,
    pub(crate) rounds: LoopSettings,
}

/// The `drover:` block. It is read from the base, never from a pull request's head.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Block {
    checks: CheckPolicy,
    reviewers: Vec<ReviewerEntry>,
    trust: Trust,
    merge: MergeSettings,
    #[serde(rename = "loop")]
    rounds: LoopSettings,
    events: EventSettings,
}

/// `drover.merge`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MergeSettings {
    pub(crate) method: Option<MergeMethod>,
    allow_behind: bool,
    pub(crate) coupled: CoupledPaths,
    pub(crate) authority: Authority,
    pub(crate) eligibility: Eligibility,
}

/// `drover.loop`. Its commands are private, since a pull request's base may be another's head.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LoopSettings {
    fixer: Option<CommandLine>,
    verify: Option<CommandLine>,
    pub(crate) max_rounds: Option<usize>,
    pub(crate) resolve_threads: Resolving,
    pub(crate) on_conflict: OnConflict,
}

/// `drover.events`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct EventSettings {
    command: Option<CommandLine>,
}

/// The commands that one file names.
#[derive(Debug, Default)]
pub(crate) struct Programs {
    pub(crate) fixer: Option<CommandLine>,
    pub(crate) verify: Option<CommandLine>,
    pub(crate) events: Option<CommandLine>,
}

impl Programs {
    pub(crate) fn parse(text: &str) -> Result<Self, Mistake> {
        let Block { rounds, events, .. } = drover_config::drover_block(text)?;
        let named = |command: Option<CommandLine>| command.and_then(CommandLine::or_none);
        Ok(Self {
            fixer: named(rounds.fixer),
            verify: named(rounds.verify),
            events: named(events.command),
        })
    }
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
        Ok(Self { gate, merge: block.merge, rounds: block.rounds })
    }
}

pub(crate) fn own_job(environment: &Environment) -> Option<OwnJob> {
    Some(OwnJob {
        run_id: environment.get("GITHUB_RUN_ID")?.parse().ok()?,
        key: environment.get("GITHUB_JOB")?.to_owned(),
    })
}
