//! The review wave: whether it has settled, and whom to ask again.

use drover_facts::Time;
use drover_review::{Deadlines, Occasion, ReviewerState, ReviewerStatus};

/// Whether it is an agent that may yet post findings on this head by itself.
pub(crate) fn is_on_its_way(reviewer: &ReviewerStatus) -> bool {
    reviewer.blocks()
        && !reviewer.is_human()
        && matches!(reviewer.state, ReviewerState::NotStarted | ReviewerState::Running)
}

/// How a reviewer that blocks is to be treated, by how long it has been quiet at this head.
pub(crate) fn occasion(
    reviewer: &ReviewerStatus,
    arrived_at: Option<Time>,
    deadlines: Deadlines,
    now: Time,
) -> Occasion {
    let patience =
        if reviewer.state == ReviewerState::Running { deadlines.hard } else { deadlines.soft };
    let quiet_since = reviewer.since.max(reviewer.retriggered_at).max(arrived_at);
    match quiet_since.is_some_and(|since| now - since >= patience) {
        true => Occasion::Stalled,
        false => Occasion::Pushed,
    }
}
