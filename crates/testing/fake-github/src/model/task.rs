//! The kinds of background work.

use super::{Conclusion, MergeMethod};

/// A CI that reports on each new head, and finishes jobs that are run again.
#[derive(Clone, Debug)]
pub struct Ci {
    /// The jobs of its `CI` workflow, and how each ends.
    pub checks: Vec<(String, Conclusion)>,
    /// How many requests see no result first.
    pub after: u64,
}

/// A request to `merge-async`.
#[derive(Clone, Debug)]
pub(crate) struct AsyncMerge {
    pub(crate) uuid: String,
    pub(crate) number: u64,
    pub(crate) head: String,
    pub(crate) method: Option<MergeMethod>,
    pub(crate) action: MergeAction,
    pub(crate) by: String,
    pub(crate) progress: Progress,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum MergeAction {
    Default,
    Direct,
    Queue,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Progress {
    Pending,
    Merged(String),
    Enqueued,
    Failed(String),
}

#[derive(Debug)]
pub(crate) enum Task {
    UpdateBranch {
        number: u64,
        head: String,
        rebase: bool,
        by: String,
    },
    /// The index of a request in `async_merges`.
    Merge(usize),
    LoseQueueEntry(u64),
    ReportChecks {
        oid: String,
        branch: String,
    },
    FinishRerun(u64),
}
