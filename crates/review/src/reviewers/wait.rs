//! The wait for one wave of reviews at one head.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use drover_facts::{PrFacts, PrState, Sha, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::status::{ReviewerState, ReviewerStatus};

/// How long to wait.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Deadlines {
    /// After this, a reviewer that has not started or has stopped moving has stalled.
    pub soft: TimeDelta,
    /// How recently a reviewer must have moved to be waited for past the soft deadline.
    pub grace: TimeDelta,
    /// After this, the wait ends whatever is still moving.
    pub hard: TimeDelta,
}

impl Default for Deadlines {
    fn default() -> Self {
        Self {
            soft: TimeDelta::minutes(8),
            grace: TimeDelta::minutes(3),
            hard: TimeDelta::minutes(20),
        }
    }
}

/// What a wait remembers between readings. It can be saved, and belongs to one head.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReviewWait {
    head: Sha,
    started_at: Time,
    reviewers: BTreeMap<String, Progress>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Progress {
    signature: String,
    moved_at: Time,
    has_run: bool,
}

/// One reading of a wait.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WaitOutcome {
    /// Whether the wait is over, and why.
    pub verdict: WaitVerdict,
    /// Each reviewer that it waits for, by name.
    pub reviewers: Vec<(String, ReviewerClass)>,
}

/// Whether a wait is over, and why.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum WaitVerdict {
    /// Every reviewer has finished with this head, or is no longer waited for.
    ConvergedWait,
    /// The head is no longer the one waited on.
    HeadChanged,
    /// A reviewer never started, or said that it would not.
    StallNeverStarted,
    /// A reviewer broke, or stopped moving.
    StallDiedMidway,
    /// A reviewer was still moving at the hard deadline.
    StallSlow,
    /// The pull request is closed or merged.
    PrGone,
    /// It is not over.
    StillWaiting,
}

/// One reviewer within a wait.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ReviewerClass {
    /// It has finished, was dropped, or has no round left.
    Complete,
    /// It is running, within the soft deadline.
    Running,
    /// It has not started, within the soft deadline.
    Never,
    /// It is past the soft deadline and still moving.
    Slow,
    /// It did not start in time, or was limited or skipped.
    NeverStarted,
    /// It failed, or stopped moving.
    DiedMidway,
}

impl WaitVerdict {
    /// The exit code of `pr-reviewers`.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::ConvergedWait => 0,
            Self::PrGone => 3,
            Self::HeadChanged => 10,
            Self::StallNeverStarted => 20,
            Self::StallDiedMidway => 21,
            Self::StallSlow => 22,
            Self::StillWaiting => 99,
        }
    }
}

impl ReviewWait {
    /// Starts to wait. Start again after asking a reviewer again.
    pub fn new(head: Sha, now: Time) -> Self {
        Self { head, started_at: now, reviewers: BTreeMap::new() }
    }

    /// The head that it waits on.
    pub fn head(&self) -> &Sha {
        &self.head
    }

    /// Takes in one reading. A stall ends the wait only once nobody else is on the way, so that a
    /// wave wakes the caller once.
    pub fn observe(
        &mut self,
        facts: &PrFacts,
        statuses: &[ReviewerStatus],
        deadlines: Deadlines,
        now: Time,
    ) -> WaitOutcome {
        use ReviewerClass::{Complete, DiedMidway, Never, NeverStarted, Running, Slow};
        let mut reviewers = Vec::new();
        for status in statuses {
            if status.awaited || self.reviewers.contains_key(&status.name) {
                reviewers.push((status.name.clone(), self.classify(status, deadlines, now)));
            }
        }
        let any =
            |classes: &[ReviewerClass]| reviewers.iter().any(|(_, class)| classes.contains(class));
        let is_waited_head = |sha: &Sha| sha.starts_with(&self.head);
        let is_other_head = facts.head_sha.as_ref().is_some_and(|head| !is_waited_head(head));
        // Just after a push, the forge can still show the head before it.
        let is_trailing = is_other_head && facts.branch_sha.as_ref().is_some_and(is_waited_head);
        let is_read = !is_trailing
            && facts.activity.known().is_some()
            && facts.review_requests.known().is_some();
        let is_late = now - self.started_at >= deadlines.hard;
        let verdict = if facts.state != PrState::Open {
            WaitVerdict::PrGone
        } else if is_other_head && !is_trailing {
            WaitVerdict::HeadChanged
        } else if is_read && reviewers.iter().all(|(_, class)| *class == Complete) {
            WaitVerdict::ConvergedWait
        } else if !is_late && (!is_read || any(&[Running, Never, Slow])) {
            WaitVerdict::StillWaiting
        } else if any(&[NeverStarted]) {
            WaitVerdict::StallNeverStarted
        } else if any(&[DiedMidway]) {
            WaitVerdict::StallDiedMidway
        } else {
            WaitVerdict::StallSlow
        };
        WaitOutcome { verdict, reviewers }
    }

    fn classify(
        &mut self,
        status: &ReviewerStatus,
        deadlines: Deadlines,
        now: Time,
    ) -> ReviewerClass {
        let first_sight =
            || Progress { signature: status.signature.clone(), moved_at: now, has_run: false };
        let progress = self.reviewers.entry(status.name.clone()).or_insert_with(first_sight);
        if progress.signature != status.signature {
            progress.signature.clone_from(&status.signature);
            progress.moved_at = now;
        }
        progress.has_run |= status.state == ReviewerState::Running;
        let is_early = now - self.started_at < deadlines.soft.min(deadlines.hard);
        match status.state {
            ReviewerState::Done | ReviewerState::Dropped => ReviewerClass::Complete,
            _ if status.lacks.is_none() => ReviewerClass::Complete,
            // Nobody named it, and it was only due.
            ReviewerState::NotStarted if !status.awaited && !progress.has_run => {
                ReviewerClass::Complete
            }
            ReviewerState::Limited { .. } | ReviewerState::Skipped => ReviewerClass::NeverStarted,
            ReviewerState::Failed => ReviewerClass::DiedMidway,
            ReviewerState::NotStarted if is_early => ReviewerClass::Never,
            ReviewerState::Running if is_early => ReviewerClass::Running,
            // A person shows no progress, and cannot be asked again while a request is open.
            ReviewerState::Running if status.is_human() => ReviewerClass::Slow,
            _ if !progress.has_run => ReviewerClass::NeverStarted,
            _ if now - progress.moved_at < deadlines.grace => ReviewerClass::Slow,
            _ => ReviewerClass::DiedMidway,
        }
    }
}
