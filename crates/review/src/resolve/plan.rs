//! The writes that a disposition needs.

use drover_facts::one_line;
use schemars::JsonSchema;
use serde::Serialize;

/// Which threads Drover may resolve.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Resolving {
    /// Those that a bot opened.
    #[default]
    Bots,
    /// None: every thread is answered and left to its reviewer.
    #[serde(alias = "none")]
    Never,
}

/// The writes that a disposition still needs. Make them in the order of these fields.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct AnswerPlan {
    /// The new description, with deferrals under `Left undone`.
    pub body: Option<String>,
    /// One reply for each thread.
    pub replies: Vec<ThreadReply>,
    /// The one conversation comment that answers findings with no thread.
    pub comment: Option<String>,
    /// Threads to resolve in one batch. Leave out any whose reply was not seen to be published.
    pub resolve: Vec<String>,
    /// Threads that are answered and stay open.
    pub kept_open: Vec<KeptOpen>,
    /// Rows for which nothing is written.
    pub gate_failures: Vec<GateFailure>,
    /// The keys of work that no row speaks of.
    pub unaddressed: Vec<String>,
}

/// A reply to post.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ThreadReply {
    /// The finding.
    pub dedup_key: String,
    /// The thread.
    pub thread_node_id: String,
    /// The text, with its marker.
    pub body: String,
}

/// A thread that is answered and stays open.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct KeptOpen {
    /// The finding.
    pub dedup_key: String,
    /// The thread.
    pub thread_node_id: String,
    /// Why.
    pub reason: &'static str,
}

/// A row that cannot be carried out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct GateFailure {
    /// The row's key.
    pub dedup_key: String,
    /// Why, and what to do.
    pub reason: String,
}

/// Why nothing at all can be planned.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    /// Replies would land in the caller's unsent review, where nobody sees them.
    #[error(
        "you have an unsent review on this pull request, and replies would vanish into it; submit or discard it first"
    )]
    UnsentReview,
    /// A reply might be doubled, or a finding missed.
    #[error("the review comments were not all read ({}); try again", one_line(.0))]
    Incomplete(String),
    /// The commits were listed at another head.
    #[error("the head moved while its commits were listed; try again")]
    HeadMoved,
}

impl AnswerPlan {
    /// Whether there is nothing to write.
    pub fn is_empty(&self) -> bool {
        self.body.is_none()
            && self.replies.is_empty()
            && self.comment.is_none()
            && self.resolve.is_empty()
    }
}
