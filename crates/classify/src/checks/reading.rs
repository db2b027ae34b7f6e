//! A head's checks, judged.

use drover_facts::{CheckState, Time};
use drover_review::ReviewerStatus;
use schemars::JsonSchema;
use serde::Serialize;

use super::outcome::Outcome;

/// What the checks say about the head.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CheckReading {
    /// The checks that stand, in the forge's order, then the workflow runs that no job speaks for.
    pub checks: Vec<JudgedCheck>,
    /// Required checks that have not reported.
    pub missing: Vec<String>,
    /// Why there may be more checks than these.
    pub gap: Option<String>,
    /// The failed checks that the base shares, by name.
    pub(crate) base_faults: Vec<(String, BaseFault)>,
    /// Each reviewer that is awaited or has shown itself, as read beside its checks.
    pub(crate) reviewers: Vec<ReviewerStatus>,
    /// Whether a check that has not passed was set aside as replaced, waived or our own.
    pub(crate) set_aside_unpassed: bool,
}

/// One check, judged.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct JudgedCheck {
    /// The job's, status's or workflow's name.
    pub name: String,
    /// The workflow that it belongs to.
    pub workflow: Option<String>,
    /// What it amounts to.
    pub outcome: Outcome,
    /// The forge's own word.
    pub state: CheckState,
    /// Whether the base demands it. Others are advisory, and hold a merge all the same.
    pub required: bool,
    /// Whether it is excused, so that its outcome holds nothing.
    pub waived: bool,
    /// The review agent that it belongs to; `None` for validation CI.
    pub reviewer: Option<String>,
    /// Where to read more.
    pub url: Option<String>,
    /// Its place in the facts' rows; `None` for a workflow run.
    #[serde(skip)]
    pub row: Option<usize>,
    /// The workflow run that it is, or is a job of.
    #[serde(skip)]
    pub run_id: Option<u64>,
    /// When it last moved.
    #[serde(skip)]
    pub since: Option<Time>,
    /// Whether its failure comes from the base, which fails it too or did when it ran.
    #[serde(skip)]
    pub is_bases: bool,
    /// When its run was made, which fixes the base that it tests, re-runs included.
    #[serde(skip)]
    pub(crate) began_at: Option<Time>,
}

/// How the base shares a failure.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum BaseFault {
    /// It fails the same check.
    Red { url: Option<String>, since: Option<Time> },
    /// It failed that check when the pull request ran, and no longer does.
    Mended,
}

impl CheckReading {
    /// The checks with this outcome that are not waived.
    pub fn with(&self, outcome: Outcome) -> impl Iterator<Item = &JudgedCheck> {
        self.checks.iter().filter(move |check| check.outcome == outcome && !check.waived)
    }

    /// Whether a check is unfinished, or a required one is still to come.
    pub fn is_pending(&self) -> bool {
        self.with(Outcome::Pending).next().is_some() || !self.missing.is_empty()
    }

    /// The checks that a review agent's words excuse, and that the base demands all the same.
    pub(crate) fn still_required(&self) -> impl Iterator<Item = &JudgedCheck> {
        self.checks.iter().filter(|it| it.required && it.waived && it.outcome != Outcome::Passed)
    }
}
