//! What people and CI do.

use serde::{Deserialize, Serialize};

/// Something that happens to a pull request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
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
    /// A maintainer holds it.
    Hold(Hold),
    /// That maintainer lifts every hold.
    Lift,
    /// The trunk gains a commit that fails the tests, and this many seconds later the mend.
    BreakBase(u32),
    /// Its author works in its worktree.
    Work(LocalWork),
    /// The trunk gains a commit with which its change fails the tests.
    Spoil,
    /// Its change and that of this other pull request fail the tests together.
    Clash(u32),
    /// The next run of a batch fails for no reason.
    Flake,
}

/// How a run of CI ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Every job is skipped.
    Skipped,
    /// No workflow starts, and only a bot's status reports.
    NeverStarts,
}

/// Who writes a review.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reviewer {
    /// A trusted bot.
    Bot,
    /// A member of the project.
    Maintainer,
    /// Somebody with no tie to it.
    Stranger,
}

/// How a maintainer says stop.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Hold {
    /// With a label.
    Label,
    /// With a mark that opens the title.
    Title,
    /// In a comment.
    Comment,
}

/// What an author leaves in a worktree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum LocalWork {
    /// A commit that is not pushed.
    Commit,
    /// A file that is not committed.
    Draft,
    /// An ignored file that no build made.
    Secret,
    /// Build output, which nobody needs.
    Output,
}
