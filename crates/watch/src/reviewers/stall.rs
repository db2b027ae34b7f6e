//! Whether a reviewer has stalled.

use drover_facts::Time;
use drover_review::{Deadlines, ReviewerStatus};

/// Whether it has shown nothing for too long, by the pull request alone.
///
/// The silence is counted from its last sign, the last request to it or `waited_since`, whichever
/// is latest, and may last its [patience](ReviewerStatus::patience).
pub fn has_stalled(
    status: &ReviewerStatus,
    waited_since: Option<Time>,
    deadlines: Deadlines,
    now: Time,
) -> bool {
    let since = status.since.max(status.retriggered_at).max(waited_since);
    since.is_some_and(|since| now - since >= status.patience(deadlines))
}
