//! What a monitor answers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Delta;

/// The answer to one observation.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Decision {
    /// What was decided.
    pub action: Action,
    /// The fingerprint of the state that the monitor holds.
    pub fingerprint: String,
    /// Whether the task should run now.
    pub wake_parent: bool,
    /// Whether the monitor goes on.
    pub monitor_status: MonitorStatus,
    /// What to acknowledge, once the wake has been taken in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wake_id: Option<String>,
    /// The pause before the next observation, while the monitor is active.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_interval_seconds: Option<u64>,
    /// What the wake is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state_delta: Option<Delta>,
    /// What whoever takes the task up needs to know.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handoff: Option<Handoff>,
}

/// What a monitor can decide.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    /// A wake: the last one has not been acknowledged. Exit 0 or 20.
    RedeliverPendingWake,
    /// The monitor had stopped. Exit 0.
    AlreadyStopped,
    /// The monitor is paused; pass `--resume`. Exit 124.
    ManualResumeRequired,
    /// `--stop` was passed. Exit 0.
    StopTaskTerminal,
    /// `--pause` was passed. Exit 0.
    PauseUserInput,
    /// A wake: the wait is over. Exit 0 or 20.
    StopDependencyTerminal,
    /// A wake: something has changed. A moved base counts only if the blockers change. Exit 0.
    WakeStateChange,
    /// A ceiling has been reached; pass `--resume`. Exit 124.
    PauseBudget,
    /// The timeout came before any change. Exit 124.
    SuppressUnchanged,
    /// The timeout came after the first look. Exit 124.
    BaselineRecorded,
}

/// Whether a monitor goes on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MonitorStatus {
    /// It takes observations.
    #[default]
    Active,
    /// It waits to be resumed.
    Paused,
    /// It has finished.
    Stopped,
}

/// What is kept when a monitor pauses or stops without waking anyone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Handoff {
    /// Why, such as `unchanged-runs-ceiling`.
    pub reason: String,
    /// The fingerprint of `blocker_state`.
    pub fingerprint: String,
    /// What was last seen.
    pub blocker_state: Value,
    /// How to take the task up again.
    pub resume_instruction: String,
    /// Who does so: always `manual`.
    pub resume: String,
    /// What the user is asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
}

/// Why a monitor will not go on. It is left as it was.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// The stored state is another monitor's.
    #[error("monitor-id-collision: the stored state belongs to `{0}`; choose another id")]
    IdCollision(String),
    /// The monitor was made for something else.
    #[error("monitor-configuration-drift: this id watches {0}; ask for that, or choose another id")]
    ConfigurationDrift(String),
    /// The stored state cannot be trusted.
    #[error("corrupt-persisted-state: {0}; delete the file to start again")]
    Corrupt(String),
    /// No such wake was delivered.
    #[error("invalid-wake-acknowledgement: `{0}` is not the latest wake; leave it out to see that")]
    InvalidAcknowledgement(String),
}
