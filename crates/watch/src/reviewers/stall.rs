//! Whether a reviewer has stalled.

use drover_facts::Time;
use drover_review::{Deadlines, ReviewerState, ReviewerStatus};

/// Whether it has shown nothing for too long, by the pull request alone.
///
/// The silence is counted from its last sign, the last request to it or `waited_since`, whichever
/// is latest. One that is running gets the hard deadline twice over, and any other the soft one.
pub fn has_stalled(
    status: &ReviewerStatus,
    waited_since: Option<Time>,
    deadlines: Deadlines,
    now: Time,
) -> bool {
    let Some(since) = status.since.max(status.retriggered_at).max(waited_since) else {
        return false;
    };
    match status.state {
        ReviewerState::Running => (now - since) / 2 >= deadlines.hard,
        _ => now - since >= deadlines.soft,
    }
}
