//! What the machine is told, and what it asks for.

use std::sync::Arc;

use drover_facts::Sha;
use drover_forge::ForgeError;
use drover_gate::GateError;
use drover_respond::RespondError;
use drover_review::{Disposition, Occasion};
use drover_shepherd::{Landing, Lease, Turn};
use drover_worktree::teardown::TeardownReport;

use super::fixers::Slot;
use crate::authority::{Evidence, Update};
use crate::brief::Brief;
use crate::command::CommandError;
use crate::coordinate::{Emission, Notice};
use crate::fix::{Attempt, Push};
use crate::reading::Reading;
use crate::stop::Stop;

/// What one tick of the poller showed of a pull request.
#[derive(Debug)]
pub enum Look {
    /// It was read and judged.
    Read(Box<Reading>),
    /// The last reading stands.
    Unchanged,
    /// The reading lacks a write of ours.
    Stale,
    /// It could not be read or judged.
    Failed(GateError),
    /// The forge kept this tick from reading everything.
    Outage(ForgeError),
}

/// Something that has happened to a pull request.
#[derive(Debug)]
pub enum Event {
    /// Time has passed.
    Tick(Look, Slot),
    /// The lock is ours, with this lease in a coordinated run.
    Locked(Option<Lease>),
    /// The lock could not be taken, or kept.
    NotLocked(Stop),
    /// The brief that nobody here can work on is complete.
    Briefed(Box<Brief>),
    /// The fixer has ended its work on this brief.
    Fixed(Box<Brief>, Attempt),
    /// The push has ended.
    Pushed(Result<Push, Stop>),
    /// So many findings were answered.
    Answered(Result<usize, Stop>),
    /// A write has been made, which may be news for the user.
    Wrote(Option<String>),
    /// Whether any failed job was started again.
    Reran(bool),
    /// The change has been read.
    Gathered(Evidence),
    /// The walkthrough was published, unless the user's command failed.
    Explained(Result<(), CommandError>),
    /// Something could not be written on the pull request.
    WriteFailed(RespondError),
    /// The plan of its lane has this for it.
    Turn(Turn),
    /// The train that carries it has gone as far as it can.
    Rode(Box<Landing>),
    /// The shepherd has taken a step.
    Landed(Box<Landing>),
    /// The checkout has been cleaned up, if there is one.
    TornDown(Option<TeardownReport>),
    /// The coordinator has been told something.
    Emitted(Emission),
    /// A pull request that it waits for has ended without a merge.
    AwaitedStopped,
    /// The forge will answer nothing more in this run.
    QuotaSpent,
}

/// Something for the driver to do. A `comment` is the loop's own, which is saved first.
#[derive(Debug)]
pub enum Effect {
    /// Take the lock.
    Lock,
    /// Complete the brief.
    Brief(Box<Job>),
    /// Complete the brief, and call the fixer.
    Fix(Box<Job>),
    /// Push a round's commit.
    #[expect(missing_docs, reason = "as in `LoopStep::Push`")]
    Push { comment: String, from: Sha, commit: Sha },
    /// Reply and resolve, if the commit is in the pull request.
    #[expect(missing_docs, reason = "the names say it")]
    Answer { comment: String, commit: Option<Sha>, rows: Vec<Disposition> },
    /// Resolve these threads of our own.
    Fold(Vec<String>),
    /// Ask this reviewer again, or go on without it.
    Ask(String, Occasion),
    /// Start the failed jobs again.
    #[expect(missing_docs, reason = "the name says it")]
    Rerun { comment: String },
    /// Post this text under this topic, which starts the hosted CI.
    Trigger(String, String),
    /// Ask the merge ledger. Given the loop's own updates, read the change too.
    Gather(Option<Vec<Update>>),
    /// Publish the walkthrough of this change under this topic.
    Explain(String, Evidence),
    /// Have the shepherd take its step, unless the pull request differs from this reading.
    Land(Arc<Reading>),
    /// Remove the fixer's worktree.
    ClearWorktree,
    /// Clean up the checkout.
    TearDown,
    /// Tell the coordinator, with this status.
    Emit(Notice, String),
    /// Tell the user of a step.
    Say(String),
    /// Bring the loop's comment up to date.
    Save(String),
    /// Give the lock up.
    Unlock,
}

/// A round that is yet to be worked on.
#[derive(Debug)]
pub struct Job {
    /// The reading that called for it.
    pub reading: Arc<Reading>,
    /// The brief, without what only the forge can add: the logs and the author's standing.
    pub brief: Brief,
}
