//! What the caller asks of one run.

use std::time::Duration;

use chrono::TimeDelta;
use drover_gate::{Authority, Dollars, Settings};
use drover_review::Deadlines;

use crate::authority::Grants;

const MAX_ROUNDS: usize = 5;
/// The pause before a second look at something that should settle by itself.
const SETTLING: Duration = Duration::from_secs(5);

/// What the caller asks of one run.
#[derive(Debug, Clone)]
pub struct LoopOptions {
    /// Take the steps that need no waiting, with at most one round each, and end.
    pub once: bool,
    /// Write nothing, and report the first step.
    pub dry_run: bool,
    /// Work on other people's pull requests too.
    pub adopt: bool,
    /// Whether the caller named one pull request, and no other.
    pub is_named_alone: bool,
    /// The pause between two looks.
    pub interval: Duration,
    /// When to stop waiting. A round that has begun is finished.
    pub timeout: Duration,
    /// How many fixers may run at once. Zero runs each on the caller's thread, in a fixed order.
    pub jobs: usize,
    /// In place of `drover.merge.authority`.
    pub authority: Option<Authority>,
    /// In place of `drover.loop.max_rounds`.
    pub max_rounds: Option<usize>,
    /// In place of `drover.loop.budget`.
    pub budget_usd: Option<Dollars>,
    /// Under `ask`, publish no walkthrough.
    pub skip_walkthrough: bool,
    /// How long a quiet reviewer is waited for.
    pub deadlines: Deadlines,
    /// Approvals and evidence for the merge.
    pub grants: Grants,
}

impl Default for LoopOptions {
    fn default() -> Self {
        Self {
            once: false,
            dry_run: false,
            adopt: false,
            is_named_alone: false,
            interval: Duration::from_mins(1),
            timeout: Duration::from_hours(2),
            jobs: 1,
            authority: None,
            max_rounds: None,
            budget_usd: None,
            skip_walkthrough: false,
            deadlines: Deadlines::default(),
            grants: Grants::default(),
        }
    }
}

impl LoopOptions {
    /// The deadlines for a reviewer that may take this long to start.
    pub fn deadlines_from(start: Duration) -> Deadlines {
        let soft = TimeDelta::from_std(start).unwrap_or_default();
        Deadlines { soft, hard: soft * 5 / 2, grace: soft * 3 / 8 }
    }

    pub(crate) fn authority_under(&self, settings: &Settings) -> Authority {
        self.authority.unwrap_or(settings.merge.authority)
    }

    pub(crate) fn max_rounds_under(&self, settings: &Settings) -> usize {
        self.max_rounds.or(settings.rounds.max_rounds).unwrap_or(MAX_ROUNDS)
    }

    pub(crate) fn settling(&self) -> Duration {
        SETTLING.min(self.interval)
    }
}
