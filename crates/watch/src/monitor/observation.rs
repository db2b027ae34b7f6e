//! What a monitor is told.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

const FAST_ATTEMPTS: u32 = 4;
const SLOWEST_FAST_INTERVAL: Duration = Duration::from_mins(15);
/// The longest pause is two to this power times the first.
const MAX_DOUBLINGS: u32 = 4;

/// One look at whatever blocks a task.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Observation {
    /// What was seen.
    pub blocker_state: Value,
    /// How to take the task up again, should this observation end in a handoff.
    pub resume_instruction: String,
    /// The state of the task that waits.
    pub task_status: TaskStatus,
    /// Whether what it waits for is over, for good or ill.
    pub is_dependency_terminal: bool,
    /// What the task has spent since the last observation.
    pub usage_delta: Usage,
}

/// The state of the task that waits.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum TaskStatus {
    /// A wake can continue it.
    #[default]
    Resumable,
    /// It has finished.
    Terminal,
    /// It needs the answer to this question.
    BlockedUserInput(String),
}

/// What a task has spent on its model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Turns.
    pub model_calls: u64,
    /// Tokens.
    pub tokens: u64,
}

/// A monitor's pace and ceilings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// The first four pauses after a change, at most 15 minutes. Then they double, four times.
    pub fast_interval: Duration,
    /// How many observations in a row may find nothing new.
    pub max_unchanged_runs: u32,
    /// How many turns of the model may be spent.
    pub max_model_calls: u64,
    /// How many tokens may be spent.
    pub max_tokens: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            fast_interval: SLOWEST_FAST_INTERVAL,
            max_unchanged_runs: 32,
            max_model_calls: 16,
            max_tokens: 1_000_000,
        }
    }
}

impl Limits {
    pub(super) fn interval(&self, unchanged_runs: u32) -> Duration {
        let doublings = unchanged_runs.saturating_sub(FAST_ATTEMPTS - 1).min(MAX_DOUBLINGS);
        self.fast_interval.min(SLOWEST_FAST_INTERVAL) * (1 << doublings)
    }

    /// The name of the first ceiling that has been reached.
    pub(super) fn reached(&self, unchanged_runs: u32, usage: Usage) -> Option<&'static str> {
        let ceilings = [
            (unchanged_runs >= self.max_unchanged_runs, "unchanged-runs-ceiling"),
            (usage.model_calls >= self.max_model_calls, "model-calls-ceiling"),
            (usage.tokens >= self.max_tokens, "token-ceiling"),
        ];
        ceilings.into_iter().find_map(|(is_reached, name)| is_reached.then_some(name))
    }
}
