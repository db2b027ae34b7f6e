//! The lies by which the oracle's own tests show that it can fail.

/// A way in which the forge or the host breaks its word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sabotage {
    /// The forge merges and deletes whatever commit the write was pinned to.
    IgnorePins,
    /// The host waives every check.
    WaiveChecks,
    /// The host adds a failed check of its own to the facts.
    InventFailure,
    /// The forge leaves a reviewer's later words out of each thread.
    HideFollowUps,
    /// The forge gives a comment another id in each reading.
    RenameComments,
    /// The forge does not say which conversation comments are the caller's.
    DisownComments,
    /// The forge accepts a merge, and does nothing.
    SwallowMerges,
    /// The forge makes a merge a minute after it was asked to.
    DelayMerges,
    /// The forge accepts the reopening of a thread, and does nothing.
    SwallowUnresolves,
    /// The forge shows a skipped job as one that passed.
    PassSkipped,
    /// The forge says that the repository has no CI.
    DenyCi,
    /// The forge does not say that a base was changed.
    HideRetargets,
    /// The forge shows each commit of the trunk as green.
    HideRedBase,
    /// The forge shows no label, title or comment that holds.
    HideHolds,
    /// The forge accepts a removal from the queue, and does nothing.
    SwallowDequeues,
    /// The forge shows each machine no lease but its own.
    HideLeases,
    /// The forge calls any commit the head of a merged pull request.
    ClaimMerged,
    /// The forge shows each failed job of a batch as one that passed.
    PassBatches,
    /// The forge shows each job of a batch that passed as one that failed.
    FailBatches,
    /// Git lists no batch that an earlier run has pushed, nor does the forge say what one has merged.
    HideBatches,
}
