//! Why the loop stops short and asks for a person.

use drover_guards::Weakening;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A guard has stopped the loop. Nothing was pushed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error, JsonSchema)]
#[error("{guard}: {detail}")]
pub struct Stop {
    /// Which guard.
    pub guard: Guard,
    /// The particulars and the way on. They may quote a child's output, so they are never posted.
    pub detail: String,
    /// The local ref that keeps the fixer's commits, if it made any.
    pub kept: Option<String>,
    /// Where the fixer's change makes a check mean less, with the lines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub weakenings: Vec<Weakening>,
}

/// The guards.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Guard {
    /// The fixer's commits do not descend from the head.
    HistoryRewritten,
    /// The fixer changed a workflow.
    WorkflowChanged,
    /// The fixer made a test mean less.
    TestsWeakened,
    /// The fixer silenced a lint, type or coverage check, or made a script pass regardless.
    ChecksSilenced,
    /// The fixer changed the hooks or settings of the user's clone.
    CloneChanged,
    /// The fixer made an empty commit, or none where one was needed.
    EmptyCommit,
    /// The ledger is missing, malformed or short, or names a commit that is not the round's.
    BadLedger,
    /// The fixer failed, ran out of time or left changes uncommitted.
    FixerFailed,
    /// The verify command failed.
    VerifyFailed,
    /// The rounds are used up.
    RoundLimit,
    /// Three rounds in a row left as much to do as before.
    NoProgress,
    /// A fixed finding came back, or failures alternate.
    Oscillation,
    /// A conflict could not be resolved.
    UnresolvedConflict,
    /// Somebody else pushed to the branch, or holds the pull request.
    AnotherWriter,
    /// An untrusted head changes instructions, hooks, scripts or workflows.
    UntrustedHead,
    /// The only token is the one of Actions, whose pushes start no CI.
    ActionsToken,
    /// The branch could not be fetched, checked out or pushed.
    GitFailed,
    /// An answer, a request or the record could not be written on the pull request.
    Unanswered,
    /// The lock or the lease could not be taken, although nobody else has it.
    NoLock,
    /// A person's finding can be read in more than one way, and the fixer has asked which.
    AmbiguousFinding,
    /// The run has spent its budget.
    BudgetSpent,
}

impl Stop {
    /// A stop that has no commits to keep.
    pub fn new(guard: Guard, detail: impl Into<String>) -> Self {
        Self { guard, detail: detail.into(), kept: None, weakenings: Vec::new() }
    }
}
