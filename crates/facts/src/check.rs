//! Check runs, commit statuses and workflow runs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Time;
use crate::words::open_enum;

/// One check run or commit status.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Check {
    /// The job's name or the status's context.
    pub name: String,
    /// Which of the two it is.
    pub kind: CheckKind,
    /// The forge's number for it; for an Actions job, the job's id.
    pub id: Option<u64>,
    /// Its conclusion if it has finished, else its progress.
    pub state: CheckState,
    /// Where to read more.
    pub url: Option<String>,
    /// The app that reported it.
    pub app: Option<App>,
    /// The [`WorkflowRun`] that it is a job of.
    pub run_id: Option<u64>,
    /// When it started, or when the status was posted.
    pub started_at: Option<Time>,
    /// When it finished.
    pub completed_at: Option<Time>,
    /// A check run's title or a status's description.
    pub description: Option<String>,
    /// Its first annotations; only those of a check that did not pass are kept.
    pub annotations: Vec<Annotation>,
}

/// The two ways to report on a commit.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CheckKind {
    /// A check run, such as an Actions job.
    #[default]
    CheckRun,
    /// A commit status.
    Status,
}

/// An app that reports checks.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct App {
    /// Its name in URLs, which is also its bot's login.
    pub slug: String,
    /// Its number, to which a requirement may be pinned.
    pub id: Option<u64>,
}

/// One run of a workflow.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct WorkflowRun {
    /// The run's number on the forge; a later run has a higher one.
    pub id: u64,
    /// The workflow's number. Two workflows may share a name.
    pub workflow_id: Option<u64>,
    /// The workflow's name.
    pub workflow: String,
    /// What started it, such as `pull_request`.
    pub event: String,
    /// Its conclusion if it has finished, else its progress.
    pub state: CheckState,
    /// When it was created.
    pub created_at: Option<Time>,
    /// When it last changed, as on a re-run.
    pub updated_at: Option<Time>,
    /// Its page.
    pub url: Option<String>,
}

/// A note that a check attached to its result.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Annotation {
    /// How grave it is.
    pub level: Option<AnnotationLevel>,
    /// The file that it is about; `.github` when it is about the job itself.
    pub path: String,
    /// The line that it is about.
    pub line: Option<u32>,
    /// Its text.
    pub message: String,
}

open_enum! {
    /// How grave an [`Annotation`] is.
    AnnotationLevel {
        /// An error.
        Failure = "failure",
        /// A warning.
        Warning = "warning",
        /// A remark.
        Notice = "notice",
    }
}

open_enum! {
    /// The progress or conclusion of a check, in GitHub's words.
    #[derive(Default)]
    CheckState {
        /// It has no state at all, or finished without a conclusion.
        #[default]
        Unreported = "unreported",
        /// It is promised.
        Expected = "expected",
        /// It has been asked for.
        Requested = "requested",
        /// It waits for a runner.
        Queued = "queued",
        /// It waits for a deployment rule.
        Waiting = "waiting",
        /// It has not finished.
        Pending = "pending",
        /// It is running.
        InProgress = "in_progress",
        /// It passed.
        Success = "success",
        /// It finished without a verdict.
        Neutral = "neutral",
        /// It did not need to run.
        Skipped = "skipped",
        /// It failed.
        Failure = "failure",
        /// The system behind a status failed.
        Error = "error",
        /// It ran out of time.
        TimedOut = "timed_out",
        /// It was cancelled.
        Cancelled = "cancelled",
        /// Its workflow could not start.
        StartupFailure = "startup_failure",
        /// A person must act before it runs.
        ActionRequired = "action_required",
        /// The forge gave up waiting for it.
        Stale = "stale",
    }
}
