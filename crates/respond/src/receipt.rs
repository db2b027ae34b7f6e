//! What became of a disposition.

use drover_facts::{PrNumber, Sha};
use drover_review::{GateFailure, KeptOpen};
use schemars::JsonSchema;
use serde::Serialize;

/// What was written and read back or, in a dry run, what would be written.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Receipt {
    /// The pull request.
    pub number: PrNumber,
    /// The head in which fixes were looked for.
    pub head_sha: Option<Sha>,
    /// Whether nothing was really written.
    pub dry_run: bool,
    /// The replies on threads.
    pub replied: Vec<Replied>,
    /// The one comment that answers findings with no thread.
    pub comment: Option<Posted>,
    /// Whether the description gained lines under `Left undone`.
    pub left_undone: bool,
    /// The threads that were resolved.
    pub resolved: Vec<String>,
    /// Threads that are answered and stay open.
    pub kept_open: Vec<KeptOpen>,
    /// Rows for which nothing was written.
    pub gate_failures: Vec<GateFailure>,
    /// The keys of work that no row speaks of.
    pub unaddressed: Vec<String>,
    /// Writes that the forge did not make. The same call again makes only these.
    pub failures: Vec<Failure>,
}

/// A reply on a thread.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Replied {
    /// The finding.
    pub dedup_key: String,
    /// The thread.
    pub thread_node_id: String,
    /// The reply.
    #[serde(flatten)]
    pub post: Posted,
}

/// A comment or a reply.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Posted {
    /// Its page, once it has one.
    pub url: Option<String>,
    /// In a dry run, its text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
}

/// A write that was not made.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Failure {
    /// Which, such as `the reply to src/db.rs:close-pool-first`.
    pub write: String,
    /// Why, and what to do.
    pub reason: String,
    /// Whether it may succeed later with nothing changed.
    pub is_transient: bool,
}

impl Receipt {
    /// Whether every row passed its gate and every write was made.
    pub fn is_complete(&self) -> bool {
        self.gate_failures.is_empty() && self.failures.is_empty()
    }
}
