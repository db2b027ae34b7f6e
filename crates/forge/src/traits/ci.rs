//! Workflow runs, their jobs and their logs.

use std::io::Read;

use drover_facts::{Annotation, BranchRuns, Check, CheckState, PrFacts, Sha, Time};

use crate::ForgeError;

/// Reads what the forge's own CI did.
pub trait ReadCi {
    /// The job behind a check on `head`, or `None` if an outside service reported it.
    fn job(&self, head: &Sha, check: &Check) -> Result<Option<Job>, ForgeError>;

    /// The jobs of a run's latest attempt.
    fn jobs(&self, run_id: u64) -> Result<Vec<Job>, ForgeError>;

    /// A job's log as a stream, or `None` if it has none or that has expired.
    fn job_log(&self, job_id: u64) -> Result<Option<Box<dyn Read + Send>>, ForgeError>;

    /// The first page of a check run's annotations, with their lines.
    fn annotations(&self, check_id: u64) -> Result<Vec<Annotation>, ForgeError>;

    /// One page of the latest runs on a pull request's branch.
    fn branch_runs(&self, pr: &PrFacts) -> Result<BranchRuns, ForgeError>;

    /// When a commit was committed.
    fn commit_time(&self, commit: &Sha) -> Result<Option<Time>, ForgeError>;

    /// A sample of the checks on the latest pull requests, which shows what usually reports.
    fn recent_checks(&self) -> Result<Vec<Check>, ForgeError> {
        Err(ForgeError::Unsupported("list the checks of recent pull requests"))
    }
}

/// Starts runs again. Success means accepted: read the attempts back to see it done.
pub trait WriteCi {
    /// Every run on `head`, with its latest attempt.
    fn attempts(&self, head: &Sha) -> Result<Vec<Attempt>, ForgeError>;

    /// Starts a new attempt of a finished run, with the jobs that did not pass.
    fn rerun_failed_jobs(&self, run_id: u64) -> Result<(), ForgeError>;
}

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
    pub failed_step: Option<Step>,
}

/// One step of a job.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Step {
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
