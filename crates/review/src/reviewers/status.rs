//! One reviewer's state.

use std::fmt;

use drover_facts::{Check, Time, format_time};
use schemars::JsonSchema;
use serde::Serialize;

/// One reviewer at the pull request's head.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ReviewerStatus {
    /// Its name in the registry, `human:<login>`, or the login of a bot that has no definition.
    pub name: String,
    /// How far it has come.
    #[serde(flatten)]
    pub state: ReviewerState,
    /// Whether it is configured, named or requested, or is visibly running at this head.
    pub awaited: bool,
    /// What the convergence gate still wants from it, such as `a review of this head`.
    pub lacks: Option<String>,
    /// Why it has this state, in Drover's words.
    pub detail: String,
    /// The review, comment or check that shows it.
    pub url: Option<String>,
    /// When it last showed anything, or else was asked, or else when the head arrived.
    pub since: Option<Time>,
    /// When it was asked again for this head.
    pub retriggered_at: Option<Time>,
    /// Whether it has reviewed as many heads as it ever will, so that no round is left to wait for.
    pub rounds_spent: bool,
    /// Changes whenever it posts, edits, reacts or moves a check.
    pub signature: String,
    /// When its state changes by the clock alone, as when its limit lifts.
    #[serde(skip)]
    pub lapses_at: Option<Time>,
    /// Whether it has left a review of this head, and not only a finished check.
    #[serde(skip)]
    pub(super) has_reviewed: bool,
    /// Whether it has reviewed an earlier head, is started by a push, and has not shown itself.
    #[serde(skip)]
    pub(super) follows_pushes: bool,
    /// Whether a check of its own is still running.
    #[serde(skip)]
    pub(super) is_in_flight: bool,
    #[serde(skip)]
    pub(super) explained_checks: Vec<String>,
}

/// How far a reviewer has come with the head.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum ReviewerState {
    /// It has shown nothing for this head, or nothing since it was asked again.
    #[default]
    NotStarted,
    /// It is at work, is still posting, or has a request open.
    Running,
    /// It has finished.
    Done,
    /// It is out of quota.
    Limited {
        /// When the limit lifts, if it said.
        until: Option<Time>,
    },
    /// It chose not to review.
    Skipped,
    /// Its run broke.
    Failed,
    /// A comment records that the pull request goes on without it. It no longer blocks, but a
    /// merge then needs a person.
    Dropped,
}

impl ReviewerStatus {
    /// Whether it holds the pull request back: it is awaited, and [lacks](Self::lacks) something.
    pub fn blocks(&self) -> bool {
        self.awaited && self.lacks.is_some()
    }

    /// Whether it is a person, whose review no deadline waives.
    pub fn is_human(&self) -> bool {
        self.name.starts_with(HUMAN)
    }

    /// Whether this is a check of its own whose colour says nothing about the pull request.
    ///
    /// The reviewer has said that it was limited, skipped or broke, or it has been dropped. Such a
    /// check is no failure when red and no review when green: go by [`blocks`](Self::blocks).
    pub fn explains(&self, check: &Check) -> bool {
        self.explained_checks.contains(&check.name)
    }
}

impl fmt::Display for ReviewerState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NotStarted => "not started",
            Self::Running => "running",
            Self::Done => "done",
            Self::Limited { until: Some(until) } => {
                return write!(formatter, "limited until {}", format_time(*until));
            }
            Self::Limited { until: None } => "limited",
            Self::Skipped => "skipped",
            Self::Failed => "failed",
            Self::Dropped => "dropped",
        })
    }
}

pub(super) const HUMAN: &str = "human:";
