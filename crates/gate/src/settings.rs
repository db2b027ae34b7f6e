//! The `drover:` block of `sdlc.yaml`.

use std::num::NonZeroUsize;

use drover_classify::{CheckPolicy, HoldPolicy, ReadinessOptions};
use drover_config::{CommandLine, Mistake, PathPattern};
use drover_facts::{MergeMethod, build};
use drover_review::{Policy, PolicyError, Resolving, ReviewerEntry, Trust};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::authority::Authority;
use crate::eligibility::Eligibility;
use crate::lasting::LastingNames;
use crate::loop_rules::{Changelog, Dollars, HostedCi};

/// The policy that governs one pull request.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// What makes it ready.
    pub readiness: ReadinessOptions,
    /// How it merges.
    pub merge: MergeSettings,
    /// How it is batched.
    pub train: TrainSettings,
    /// How the loop works on it.
    pub rounds: LoopSettings,
}

/// The `drover:` block. It is read from the base, never from a pull request's head.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Block {
    checks: CheckPolicy,
    /// Who must review: built-in names, `human:LOGIN`, or definitions.
    reviewers: Vec<ReviewerEntry>,
    trust: Trust,
    holds: HoldPolicy,
    merge: MergeSettings,
    train: TrainSettings,
    #[serde(rename = "loop")]
    rounds: LoopSettings,
    events: EventSettings,
}

/// `drover.merge`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MergeSettings {
    /// How to merge; by default the first of squash, merge and rebase that is allowed.
    pub method: Option<MergeMethod>,
    /// Whether a head that trails its base may merge, where the forge allows it.
    allow_behind: bool,
    /// Paths whose pull requests go one at a time.
    pub coupled: CoupledPaths,
    /// The branches that last, in place of the usual names: whole names in any case, with `*`.
    #[schemars(extend("default" = crate::lasting::USUAL_NAMES))]
    pub lasting: LastingNames,
    /// Whether the loop may merge.
    pub authority: Authority,
    /// What may merge with no person.
    pub eligibility: Eligibility,
}

/// `drover.merge.coupled`. Two pull requests are coupled when one pattern matches a path of each.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct CoupledPaths(pub Vec<PathPattern>);

/// `drover.train`.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TrainSettings {
    /// The most members in a batch.
    pub size: NonZeroUsize,
    /// How many prefixes of a batch are tested at once.
    pub parallel: NonZeroUsize,
}

impl Default for TrainSettings {
    fn default() -> Self {
        Self {
            size: NonZeroUsize::new(25).unwrap_or(NonZeroUsize::MIN),
            parallel: NonZeroUsize::MIN,
        }
    }
}

/// `drover.loop`. Its commands are private, since a pull request's base may be another's head.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LoopSettings {
    /// The fixer: a preset, or a command as a string or a list.
    fixer: Option<CommandLine>,
    /// The command that must pass before a push.
    verify: Option<CommandLine>,
    /// How often the fixer may be called for one pull request; by default 5 times.
    pub max_rounds: Option<usize>,
    /// Which threads may be resolved; by default `bots`.
    pub resolve_threads: Resolving,
    /// What to do about a conflict; by default `merge`.
    pub on_conflict: OnConflict,
    /// What one run's fixers may spend, in US dollars.
    pub budget: Option<Dollars>,
    /// When a change needs an entry in the changelog, before the loop merges it or calls it ready.
    pub changelog: Option<Changelog>,
    /// CI that runs only when a comment asks for it. The loop posts that once for each head, when nothing else
    /// is left, and then requires the check as `hosted_qa` does.
    pub hosted_ci: Option<HostedCi>,
    /// A command that must exit 0 before the loop merges or calls it ready. It gets the readiness as JSON on
    /// its input, `DROVER_PR` and `DROVER_HEAD`.
    merge_ledger: Option<CommandLine>,
}

/// What the loop does about a conflict with the base.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OnConflict {
    /// Merge the base in, and have the fixer resolve it.
    #[default]
    Merge,
    /// Stop, and report it.
    #[serde(alias = "report")]
    Stop,
}

/// `drover.events`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct EventSettings {
    /// The command that hears each event under `--coordinate`.
    command: Option<CommandLine>,
}

/// The commands that one file names.
#[derive(Debug, Clone, Default)]
pub struct Programs {
    /// `drover.loop.fixer`.
    pub fixer: Option<CommandLine>,
    /// `drover.loop.verify`.
    pub verify: Option<CommandLine>,
    /// `drover.events.command`.
    pub events: Option<CommandLine>,
    /// `drover.loop.merge_ledger`.
    pub merge_ledger: Option<CommandLine>,
    /// `drover.loop.budget`, which goes with the fixer.
    pub budget: Option<Dollars>,
}

impl Block {
    fn parse(text: &str) -> Result<Self, Mistake> {
        drover_config::refuse_strays(text, |it: Self| Policy::new(it.reviewers, it.trust).is_ok())?;
        drover_config::drover_block(text)
    }
}

impl Programs {
    /// Reads the text of an `sdlc.yaml` that the caller trusts to name commands.
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let Block { rounds, events, .. } = Block::parse(text)?;
        let named = |command: Option<CommandLine>| command.and_then(CommandLine::or_none);
        Ok(Self {
            fixer: named(rounds.fixer),
            verify: named(rounds.verify),
            events: named(events.command),
            merge_ledger: named(rounds.merge_ledger),
            budget: rounds.budget,
        })
    }
}

impl Settings {
    /// Reads the text of an `sdlc.yaml`.
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let block: Block = Block::parse(text)?;
        let review = Policy::new(block.reviewers, block.trust).map_err(|error| {
            let key =
                if matches!(error, PolicyError::TrustedAndNot(_)) { "trust" } else { "reviewers" };
            Mistake::at(text, &["drover", key], &error.to_string())
        })?;
        let allow_behind = block.merge.allow_behind;
        let readiness = build!(ReadinessOptions {
            checks: block.checks,
            holds: block.holds,
            review,
            allow_behind
        });
        Ok(Self { readiness, merge: block.merge, train: block.train, rounds: block.rounds })
    }
}

impl CoupledPaths {
    /// Whether nothing is coupled.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The patterns that match any of these paths.
    pub fn touched_by(&self, paths: &[String]) -> Vec<&str> {
        let touched = self.0.iter().filter(|pattern| paths.iter().any(|it| pattern.matches(it)));
        touched.map(PathPattern::as_str).collect()
    }
}
