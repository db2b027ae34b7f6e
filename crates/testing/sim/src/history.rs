//! What happens in one simulated run, as data.

/// Everything that decides a run. The same history always plays out in the same way.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct History {
    /// The repository.
    pub setting: Setting,
    /// What happens to it.
    pub moves: Vec<Move>,
    /// A lie that no Drover could survive, to show that the oracle notices.
    pub sabotage: Option<Sabotage>,
}

/// The repository at the start. Each pull request is ours, and its CI is running and will pass.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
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
}

/// One act, and when it comes. A step is a request, a push, a sleep or the start of a program.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Move {
    /// The earliest step.
    pub step: u32,
    /// The kind of step that it then waits for.
    pub moment: Moment,
    /// What happens just before that step takes effect.
    pub act: Act,
}

/// A kind of step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// Any.
    Any,
    /// A write, which comes between a decision and its effect.
    Write,
    /// The step after a write, which is mostly its reading back.
    AfterWrite,
}

/// Something that happens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Act {
    /// Somebody does something to the pull request of this number.
    Event(u32, Event),
    /// The running program meets a fault.
    Fault(Fault),
    /// Another Drover runs, on the machine of this number, while the running one stands still.
    Rival(u8, Program),
}

/// What people and CI do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// A push, whose tests end in this way.
    Push(Conclusion),
    /// The tests run again, and end in this way.
    Rerun(Conclusion),
    /// A new thread.
    Thread(Reviewer),
    /// The latest thread's author writes in it again, and reopens it.
    FollowUp,
    /// The latest thing that a reviewer wrote is edited.
    Edit,
    /// A maintainer writes in the conversation.
    Remark,
    /// A maintainer asks for changes.
    RequestChanges,
    /// A maintainer approves.
    Approve,
    /// It becomes a draft, or stops being one.
    ToggleDraft,
    /// The trunk gains a commit.
    MoveBase,
    /// The trunk gains a commit that conflicts with it.
    Conflict,
    /// Its next stay in the queue ends in failure.
    Eject,
    /// Its next stay in the queue is ended by a person.
    Dequeue,
    /// It is closed.
    Close,
}

/// How a run of CI ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Conclusion {
    /// It passes.
    Success,
    /// It fails.
    Failure,
    /// It is cancelled.
    Cancelled,
    /// The forge gives up on it.
    Stale,
    /// With a word that Drover has never met.
    Novel,
}

/// Who writes a review.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reviewer {
    /// A trusted bot.
    Bot,
    /// A member of the project.
    Maintainer,
    /// Somebody with no tie to it.
    Stranger,
}

/// What goes wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
}

/// A Drover command, given every pull request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
}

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
}
