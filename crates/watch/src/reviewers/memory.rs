//! What one call of a wait leaves for the next.

use std::collections::BTreeMap;
use std::path::Path;

use drover_facts::{Sha, Time};
use drover_review::{
    Deadlines, Occasion, ReviewWait, ReviewerClass, ReviewerState, ReviewerStatus, WaitOutcome,
};
use drover_store::{Locked, StoreError, Stored, Versioned};
use serde::{Deserialize, Serialize};

use super::quotas::LOCK_PATIENCE;
use super::stall::has_stalled;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Memory {
    pub(super) wait: ReviewWait,
    /// The reviewers that were named, and when each was asked again. Other terms are another wait.
    terms: BTreeMap<String, Option<Time>>,
    /// How each reviewer looked when the wait gave up on it.
    stalled: BTreeMap<String, Look>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Look {
    signature: String,
    retriggered_at: Option<Time>,
}

impl Versioned for Memory {
    const VERSION: u64 = 1;
}

impl Memory {
    pub(super) fn new(head: Sha, terms: BTreeMap<String, Option<Time>>, now: Time) -> Self {
        Self { wait: ReviewWait::new(head, now), terms, stalled: BTreeMap::new() }
    }

    /// The memory of a wait on `head`. A damaged one only makes the wait start again.
    pub(super) fn load(path: &Path, head: &Sha) -> Result<Option<Self>, StoreError> {
        Ok(match Locked::acquire(path, LOCK_PATIENCE)?.read::<Self>()? {
            Stored::Found(memory) if memory.wait.head() == head => Some(memory),
            _ => None,
        })
    }

    pub(super) fn save(&self, path: &Path) -> Result<(), StoreError> {
        Locked::acquire(path, LOCK_PATIENCE)?.write(self)
    }

    pub(super) fn has_terms(&self, terms: &BTreeMap<String, Option<Time>>) -> bool {
        self.terms == *terms
    }

    pub(super) fn note_stalls(&mut self, outcome: &WaitOutcome, statuses: &[ReviewerStatus]) {
        let was_given_up = |status: &&ReviewerStatus| {
            outcome.reviewers.iter().any(|(name, class)| {
                *name == status.name
                    && matches!(class, ReviewerClass::NeverStarted | ReviewerClass::DiedMidway)
            })
        };
        let stalled = statuses.iter().filter(was_given_up);
        self.stalled = stalled.map(|status| (status.name.clone(), Look::of(status))).collect();
    }
}

impl Look {
    fn of(status: &ReviewerStatus) -> Self {
        Self { signature: status.signature.clone(), retriggered_at: status.retriggered_at }
    }
}

/// A reviewer has stalled if a wait gave up on it and nothing has happened since, or if the pull
/// request itself shows that it has stayed dark since it was asked again.
pub(super) fn occasion(
    memory: Option<&Memory>,
    status: &ReviewerStatus,
    deadlines: Deadlines,
    now: Time,
) -> Occasion {
    let last_look = memory.and_then(|memory| memory.stalled.get(&status.name));
    let is_due = status.retriggered_at.is_some()
        && matches!(status.state, ReviewerState::NotStarted | ReviewerState::Running);
    let is_stalled = match status.is_in_flight() {
        // It is never asked again, so to give up on it is to drop it.
        true => has_stalled(status, None, deadlines, now),
        false => {
            last_look == Some(&Look::of(status))
                || (is_due && has_stalled(status, None, deadlines, now))
        }
    };
    if is_stalled { Occasion::Stalled } else { Occasion::Asked }
}
