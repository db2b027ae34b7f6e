//! Workflow runs, their jobs and their logs.

use drover_facts::{CheckState, Time};

/// One job of a workflow run.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Job {
    /// Its number.
    pub id: u64,
    /// Its run's number.
    pub run_id: u64,
    /// Its name.
    pub name: String,
    /// Its conclusion if it has finished, else its progress.
    pub state: CheckState,
    /// Its page.
    pub url: Option<String>,
    /// The first step that failed, else the first that was cut short.
    pub failed_step: Option<JobStep>,
}

/// One step of a job.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct JobStep {
    /// Its name.
    pub name: String,
    /// When it started.
    pub started_at: Option<Time>,
}

/// The latest attempt of a run.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Attempt {
    /// The run's number.
    pub run_id: u64,
    /// Which attempt it is, from 1.
    pub number: u32,
    /// Whether all its jobs have ended.
    pub is_finished: bool,
}
