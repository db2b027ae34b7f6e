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
    /// The fixer amended, rebased or reset pushed commits.
    HistoryRewritten,
    /// The fixer changed the verify command's script, CI's workflows, actions or pipelines, or a file under a
    /// relative `core.hooksPath`.
    WorkflowChanged,
    /// The fixer made a test mean less.
    TestsWeakened,
    /// The only weakenings are of the kinds `check-silenced` and `failure-ignored`.
    ChecksSilenced,
    /// The hooks or git settings of the user's clone changed during the round.
    CloneChanged,
    /// The commits change nothing, or there are none for red checks.
    EmptyCommit,
    /// The ledger is missing or malformed, a finding has no row, or a row lacks its evidence.
    BadLedger,
    /// The fixer failed, ran out of time or left changes uncommitted.
    FixerFailed,
    /// The verify command failed or ran out of time.
    VerifyFailed,
    /// More than `max_rounds` rounds would be needed, stopped ones included.
    RoundLimit,
    /// Three rounds in a row lessened neither the failed checks nor the findings.
    NoProgress,
    /// A fixed finding was raised again, or two sets of failed checks alternate.
    Oscillation,
    /// Paths were left unmerged, or with markers.
    UnresolvedConflict,
    /// Somebody pushed during a round, the fixer included, or another loop has the lock or the lease.
    AnotherWriter,
    /// A fork's or stranger's head changes agent instructions, hooks, scripts or workflows, or any head has
    /// suspicious text. It is not checked out without `--trust-head SHA`.
    UntrustedHead,
    /// A push or update would use an Actions job's token, and so start no CI.
    ActionsToken,
    /// A fetch, checkout or push failed, as to a fork that allows no edits.
    GitFailed,
    /// An answer, a request or the record could not be written on the pull request.
    Unanswered,
    /// The lock or the lease could not be taken, although nobody else has it.
    NoLock,
    /// The fixer deferred a person's finding with a question. It stands until they write or resolve it.
    AmbiguousFinding,
    /// The budget is spent, or a round ended at its share of it.
    BudgetSpent,
}

impl Stop {
    /// A stop that has no commits to keep.
    pub fn new(guard: Guard, detail: impl Into<String>) -> Self {
        Self { guard, detail: detail.into(), kept: None, weakenings: Vec::new() }
    }
}
