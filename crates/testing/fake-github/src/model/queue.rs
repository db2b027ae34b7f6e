//! Merge queues.

use super::{MergeMethod, QueueState, Time};

/// A branch's merge queue.
#[derive(Clone, Debug)]
pub struct Queue {
    /// Its entries, front first.
    pub entries: Vec<QueueEntry>,
    /// How it merges; `Squash` at first.
    pub method: MergeMethod,
    /// Whether a call to enqueue answers with an entry that the next read does not find.
    pub swallows: bool,
    /// Finishes the front entry once it has led for this many requests.
    pub auto_after: Option<u64>,
    /// A pull request and a check that fails on its group. Each pair ejects once.
    pub failures: Vec<(u64, String)>,
}

/// A pull request's place in a queue.
#[derive(Clone, Debug)]
pub struct QueueEntry {
    /// The pull request.
    pub number: u64,
    /// Its state.
    pub state: QueueState,
    /// The commit that the group's checks run on.
    pub commit: String,
    /// Who queued it.
    pub enqueuer: String,
    /// When.
    pub enqueued_at: Time,
    pub(super) led_for: u64,
}

/// An entry into a queue, or a removal from it.
#[derive(Clone, Debug)]
pub struct QueueEvent {
    /// The database id.
    pub id: u64,
    /// Whether it is a removal.
    pub removed: bool,
    /// Why it was removed.
    pub reason: Option<String>,
    /// Who did it.
    pub actor: String,
    /// The group's commit.
    pub commit: String,
    /// When.
    pub created_at: Time,
}

impl Default for Queue {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            method: MergeMethod::Squash,
            swallows: false,
            auto_after: None,
            failures: Vec::new(),
        }
    }
}
