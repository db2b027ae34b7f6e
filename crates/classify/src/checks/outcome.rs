//! What each of the forge's words amounts to.

use chrono::TimeDelta;
use drover_facts::{Annotation, AnnotationLevel, Check, CheckState, Time, WorkflowRun};
use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

/// How long a machine is waited for. GitHub itself fails a job that has queued for a day.
pub(crate) const GRACE: TimeDelta = TimeDelta::hours(24);

/// What a check amounts to.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    /// It failed.
    Failed,
    /// It never ran, for a reason that no change to the code will cure.
    Blocked,
    /// It cannot be read as any of the others.
    Unknown,
    /// It has not finished.
    Pending,
    /// It passed, or did not need to run.
    Passed,
}

impl Outcome {
    pub(super) fn of_check(check: &Check) -> Self {
        match Self::of_state(&check.state) {
            Self::Failed if check.annotations.iter().any(is_billing_block) => Self::Blocked,
            outcome => outcome,
        }
    }

    pub(super) fn of_run(run: &WorkflowRun, has_no_jobs: bool, now: Time) -> Self {
        let is_overdue = run.updated_at.max(run.created_at).is_some_and(|at| now - at > GRACE);
        match Self::of_state(&run.state) {
            Self::Pending if has_no_jobs && is_overdue => Self::Unknown,
            outcome => outcome,
        }
    }

    pub(super) fn of_state(state: &CheckState) -> Self {
        use CheckState::*;
        match state {
            Success | Neutral | Skipped => Self::Passed,
            Failure | TimedOut | Cancelled | StartupFailure | Error => Self::Failed,
            ActionRequired => Self::Blocked,
            Expected | Requested | Queued | Waiting | Pending | InProgress => Self::Pending,
            _ => Self::Unknown,
        }
    }
}

/// A step's own output also becomes an annotation, and a shortage of runners opens with the same
/// words, so the place, the opening and the ending must all fit.
fn is_billing_block(annotation: &Annotation) -> bool {
    const CAUSES: [&str; 4] = ["payment", "spending limit", "billing", "budget"];
    annotation.level == Some(AnnotationLevel::Failure)
        && annotation.path == ".github"
        && (annotation.message.strip_prefix("The job was not started because"))
            .is_some_and(|ending| CAUSES.iter().any(|cause| ending.contains(cause)))
}
