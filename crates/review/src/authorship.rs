//! Who wrote an entry, and when.

use drover_facts::{Activity, ActivityKind, PrFacts, ReviewState, Time};

use crate::marker;

/// What others can see: everything but unsent drafts.
pub(crate) fn published(facts: &PrFacts) -> impl Iterator<Item = &Activity> {
    facts.activity.seen().iter().filter(|entry| !entry.is_draft())
}

/// Whether our side wrote it: the pull request's author, or the caller.
pub(crate) fn is_ours(facts: &PrFacts, entry: &Activity) -> bool {
    entry.by_viewer || is_by_pr_author(facts, entry)
}

/// Whether Drover wrote it for our side.
pub(crate) fn is_drovers(facts: &PrFacts, entry: &Activity) -> bool {
    marker::is_signed_for(facts.number, &entry.body) && is_ours(facts, entry)
}

pub(crate) fn is_by_pr_author(facts: &PrFacts, entry: &Activity) -> bool {
    matches!((&facts.author, &entry.author), (Some(left), Some(right)) if left.is_same(right))
}

/// Whether one account wrote both. Two deleted accounts are never the same.
pub(crate) fn share_author(left: &Activity, right: &Activity) -> bool {
    (left.by_viewer && right.by_viewer)
        || matches!((&left.author, &right.author), (Some(left), Some(right)) if left.is_same(right))
}

pub(crate) fn is_dismissed(entry: &Activity) -> bool {
    entry.review_state == Some(ReviewState::Dismissed)
}

/// Whether it is an inline comment of which the forge does not say that it was sent. Facts that
/// were written by hand, and not read, may leave the state out.
pub(crate) fn is_stateless(facts: &PrFacts, entry: &Activity) -> bool {
    entry.kind == ActivityKind::ReviewComment
        && (entry.review_state.as_ref())
            .map_or(facts.read_at.is_some(), |state| matches!(state, ReviewState::Other(_)))
}

/// When it was written or last edited.
pub(crate) fn changed_at(entry: &Activity) -> Option<Time> {
    entry.at.max(entry.edited_at)
}
