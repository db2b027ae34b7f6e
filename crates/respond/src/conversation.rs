//! Places in a conversation, and what a reading of it shows.

use drover_facts::{Activity, ActivityKind, PrFacts, Thread};
use drover_review::PlanError;

/// Where a post goes.
#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    Conversation,
    Thread(&'a Thread),
    /// A new thread on this file.
    File(&'a str),
}

impl Place<'_> {
    pub(crate) fn holds(self, entry: &Activity) -> bool {
        match self {
            Self::Conversation => entry.kind == ActivityKind::Comment,
            Self::Thread(thread) => entry.thread_id.as_ref() == Some(&thread.id),
            Self::File(path) => entry.location.as_ref().is_some_and(|place| place.path == path),
        }
    }
}

/// Refuses while the caller has an unsent review, into which an inline comment would vanish.
pub(crate) fn expect_no_draft(live: &PrFacts) -> Result<(), PlanError> {
    let has_draft = live.activity.seen().iter().any(|entry| entry.is_draft() && entry.by_viewer);
    if has_draft { Err(PlanError::UnsentReview) } else { Ok(()) }
}

/// Why the conversation is not whole, if it is not.
pub(crate) fn gap(facts: &PrFacts) -> Option<&str> {
    facts.activity.gap().or(facts.threads.gap())
}

pub(crate) fn is_published(facts: &PrFacts, posted: &Activity) -> bool {
    let mut entries = facts.activity.seen().iter();
    entries.any(|entry| entry.kind == posted.kind && entry.id == posted.id && !entry.is_draft())
}

/// Forges trim a text and may change its line ends.
pub(crate) fn is_same_text(left: &str, right: &str) -> bool {
    left.trim().lines().eq(right.trim().lines())
}

pub(crate) fn marker_lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim().lines().rev().take(2)
}
