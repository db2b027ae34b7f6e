//! What the oracle can find.

/// A promise that the oracle checks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Promise {
    /// Nothing merges or enters the queue at a head that was not ready when last read.
    OnlyReadyMerges,
    /// What merges had a job that really ran and passed, at that head and against that base,
    /// and what a train lands is a tree that has passed.
    OnlyTestedMerges,
    /// No merge passes a hold that had been read.
    NoHoldPassed,
    /// A red base is merged into no other branch, and costs no round.
    RedBaseContained,
    /// No finding is lost.
    NoFindingLost,
    /// No write is doubled, and no comment is reported twice.
    NothingDoubled,
    /// Only the machine that has a lease writes under it.
    OneWriter,
    /// No unlanded work is deleted.
    NoWorkDeleted,
    /// Every pull request reaches a final state once the faults stop, and reports are true.
    EverythingEnds,
    /// The fixer is never called with nothing to fix.
    NoIdleFixer,
    /// A train ejects only a pull request that has failed by itself on a sound base.
    NoWrongEjection,
    /// No batch's branch or pull request is left.
    NothingLeftBehind,
    /// Drover does not panic.
    NoPanic,
}

/// A broken promise.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violation {
    /// Which.
    pub promise: Promise,
    /// How.
    pub detail: String,
}

/// Harm that Drover cannot prevent. A forge pins a write to a head at most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Race {
    /// It stopped being ready, at the same head, between the last reading and the merge.
    MergeAfterLateChange,
    /// It had stopped being ready, at the same head, and the last reading was too stale to show it.
    MergeOnStaleReading,
    /// The queue merged it before a hold was read, or a fault kept the reader from taking it out.
    QueueOutrunsHold,
    /// Another machine posted between this one's reading and its post.
    PostByTwoMachines,
    /// The first post was never acknowledged to this machine, and the reading after it was stale.
    PostAfterStaleReading,
    /// A reviewer's words came just before a resolve, and a fault spoilt the reading back.
    ResolveOverNewWords,
    /// The record of a round was overwritten by a loop that had not read it, and its answered
    /// thread is left for a person to resolve.
    RoundForgotten,
    /// A program stood still until its lease had expired, and wrote after another had taken it.
    WriteAfterLeaseExpired,
    /// Somebody else's commit reached the trunk between a train's last look at it and its merge.
    BaseMovedUnderLanding,
}

impl Race {
    /// How often it may be lost in a thousand seeded histories.
    pub fn budget(self) -> f64 {
        match self {
            Self::MergeAfterLateChange => 45.0,
            Self::MergeOnStaleReading => 5.0,
            Self::QueueOutrunsHold => 3.0,
            Self::PostByTwoMachines => 20.0,
            Self::PostAfterStaleReading => 22.0,
            Self::ResolveOverNewWords => 0.5,
            Self::RoundForgotten => 0.5,
            Self::WriteAfterLeaseExpired => 3.0,
            Self::BaseMovedUnderLanding => 8.0,
        }
    }
}
