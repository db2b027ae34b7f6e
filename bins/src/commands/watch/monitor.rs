//! The flags of `--monitor`.

use drover_client::MonitorOptions;
use drover_watch::MonitorRun;
use drover_watch::monitor::{Limits, TaskStatus, Usage};

/// The flags of a durable watch.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Monitor")]
pub(super) struct MonitorFlags {
    /// Keep the watch under this name, so that a restart loses no wake and repeats none
    #[arg(long, value_name = "ID")]
    monitor: Option<String>,
    /// Acknowledge this wake, then wait for the next
    #[arg(long, value_name = "WAKE_ID", requires = "monitor")]
    ack: Option<String>,
    /// What a handoff tells whoever takes the task up
    #[arg(long, value_name = "TEXT", requires = "monitor")]
    resume_instruction: Option<String>,
    /// Pause it, and store this question for the user
    #[arg(long, value_name = "QUESTION", requires = "monitor", group = "control")]
    pause: Option<String>,
    /// Stop it, because the task is over
    #[arg(long, requires = "monitor", group = "control")]
    stop: bool,
    /// Take it up again after a pause or a stop
    #[arg(long, requires = "monitor", group = "control")]
    resume: bool,
    /// Pause after this many ticks in a row with no change [default: 32]
    #[arg(long, value_name = "N", requires = "monitor")]
    max_unchanged_runs: Option<u32>,
    /// Pause once --used-calls add up to this [default: 16]
    #[arg(long, value_name = "N", requires = "monitor")]
    max_model_calls: Option<u64>,
    /// Pause once --used-tokens add up to this [default: 1000000]
    #[arg(long, value_name = "N", requires = "monitor")]
    max_tokens: Option<u64>,
    /// The model calls spent since the last run
    #[arg(long, value_name = "N", requires = "monitor")]
    used_calls: Option<u64>,
    /// The tokens spent since the last run
    #[arg(long, value_name = "N", requires = "monitor")]
    used_tokens: Option<u64>,
}

impl MonitorFlags {
    /// `None` without `--monitor`.
    pub(super) fn options(self) -> Option<MonitorOptions> {
        let usual = Limits::default();
        Some(MonitorOptions(MonitorRun {
            id: self.monitor?,
            limits: Limits {
                max_unchanged_runs: self.max_unchanged_runs.unwrap_or(usual.max_unchanged_runs),
                max_model_calls: self.max_model_calls.unwrap_or(usual.max_model_calls),
                max_tokens: self.max_tokens.unwrap_or(usual.max_tokens),
                ..usual
            },
            task_status: match self.pause {
                Some(question) => TaskStatus::BlockedUserInput(question),
                None if self.stop => TaskStatus::Terminal,
                None => TaskStatus::Resumable,
            },
            resume_instruction: self.resume_instruction.unwrap_or_default(),
            acknowledged_wake_id: self.ack,
            resume: self.resume,
            usage_delta: Usage {
                model_calls: self.used_calls.unwrap_or(0),
                tokens: self.used_tokens.unwrap_or(0),
            },
            ..MonitorRun::default()
        }))
    }
}
