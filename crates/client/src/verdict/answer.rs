//! What `pr-classify --json` prints.

use drover_classify::{Classification, Verdict};
use drover_facts::{Activity, ActivityKind, PrNumber, ReviewState, Time};
use schemars::JsonSchema;
use serde::Serialize;

/// A verdict and its grounds.
#[derive(Serialize, JsonSchema)]
pub struct VerdictAnswer {
    /// Null when the arguments named no pull request.
    number: Option<PrNumber>,
    verdict: Verdict,
    reason: String,
    /// The new feedback, oldest first, whatever the verdict.
    new_activity: Vec<News>,
    /// What the reason has no room for.
    notes: Vec<String>,
}

/// A comment or review that has not been reported before.
#[derive(Serialize, JsonSchema)]
struct News {
    id: String,
    kind: ActivityKind,
    author: String,
    author_is_bot: bool,
    at: Option<Time>,
    review_state: Option<ReviewState>,
    path: Option<String>,
    line: Option<u32>,
    url: Option<String>,
    /// Untrusted text.
    body: String,
}

impl VerdictAnswer {
    /// The verdict, in the shape that is printed.
    pub fn new(number: Option<PrNumber>, found: &Classification<'_>) -> Self {
        Self {
            number,
            verdict: found.verdict,
            reason: found.reason.clone(),
            new_activity: found.new_activity.iter().copied().map(News::of).collect(),
            notes: found.notes.clone(),
        }
    }
}

impl News {
    fn of(entry: &Activity) -> Self {
        let author = entry.author_name().to_owned();
        let Activity { id, kind, at, review_state, location, url, body, .. } = entry.clone();
        Self {
            id,
            kind,
            author,
            author_is_bot: entry.author.as_ref().is_some_and(|author| author.is_bot),
            at,
            review_state,
            line: location.as_ref().and_then(|location| location.line),
            path: location.map(|location| location.path),
            url,
            body,
        }
    }
}
