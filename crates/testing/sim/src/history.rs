//! What happens in one simulated run, as data.

use serde::{Deserialize, Serialize};

use crate::event::Event;
use crate::sabotage::Sabotage;

/// Everything that decides a run. The same history always plays out in the same way.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    /// The repository.
    pub setting: Setting,
    /// What happens to it.
    pub moves: Vec<Move>,
    /// A lie that no Drover could survive, to show that the oracle notices.
    #[serde(skip)]
    pub sabotage: Option<Sabotage>,
}

/// The repository at the start. Each pull request is ours, and its CI is running and will pass.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setting {
    /// How many pull requests there are besides the first.
    pub other_pulls: u32,
    /// Whether the second stands on the first.
    pub is_stacked: bool,
    /// Whether the trunk has a merge queue.
    pub has_queue: bool,
    /// Whether a merge needs an approval.
    pub needs_approval: bool,
    /// Whether the forge gives no merge state, as Gitea gives none.
    pub is_terse: bool,
    /// Whether every loop runs under `--coordinate`.
    pub is_coordinated: bool,
    /// Whether the first machine has a clone, with a worktree for each pull request.
    pub has_clone: bool,
    /// Whether `pr-train` lands them, and not `pr-loop`. People then do the fixing.
    pub has_train: bool,
    /// Whether the trunk takes only a head that is up to date.
    pub is_strict: bool,
    /// Whether a train tests two batches at once.
    pub is_parallel: bool,
}

/// One act, and when it comes. A step is a request, a push, a sleep or the start of a program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move {
    /// The earliest step.
    pub step: u32,
    /// The kind of step that it then waits for.
    pub moment: Moment,
    /// What happens just before that step takes effect.
    pub act: Act,
}

/// A kind of step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Moment {
    /// Any.
    Any,
    /// A write, which comes between a decision and its effect.
    Write,
    /// The step after a write, which is mostly its reading back.
    AfterWrite,
}

/// Something that happens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Act {
    /// Somebody does something to the pull request of this number.
    Event(u32, Event),
    /// The running program meets a fault.
    Fault(Fault),
    /// Another Drover runs, on the machine of this number, while the running one stands still.
    Rival(u8, Program),
}

/// What goes wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    /// The next request times out, and has no effect.
    Timeout,
    /// Nothing connects for this many seconds.
    Outage(u32),
    /// The quota is spent for this many seconds.
    RateLimit(u32),
    /// The next write takes effect, and its reply is lost.
    LostReply,
    /// This many readings lack a part.
    Partial(Gap, u32),
    /// This many readings trail by up to this many changes of the last half minute.
    Stale(u32, usize),
    /// The program dies before the step.
    Kill,
    /// The program dies once its next write has taken effect.
    KillAfterWrite,
}

/// What a reading lacks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gap {
    /// The checks that have not passed.
    Checks,
    /// The checks of the head: it has those of an earlier one.
    HeadChecks,
    /// The later half of the comments.
    Activity,
    /// The threads.
    Threads,
    /// The base's rules.
    Rules,
    /// The policy file.
    Policy,
    /// Whether it conflicts.
    Mergeability,
    /// What it stands on.
    Stack,
    /// The labels.
    Labels,
    /// What has been done to it, such as a change of base.
    Timeline,
}

/// A Drover command, given every pull request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Program {
    /// `pr-loop`, with a fixer and the authority to merge.
    Loop,
    /// `pr-loop --once`.
    LoopOnce,
    /// `pr-merge`.
    Merge,
    /// `pr-comment` on the first, run again after a kill or a passing failure.
    Comment,
    /// `pr-classify`.
    Classify,
    /// `pr-teardown --sweep`, which does nothing on a machine with no clone.
    Teardown,
    /// `pr-train --watch`.
    Train,
}
