//! Whether a reviewer has stalled.

use chrono::TimeDelta;
use drover_facts::Time;
use drover_review::ReviewerState::{NotStarted, Running};
use drover_review::{Deadlines, ReviewerStatus};
use drover_watch::reviewers::has_stalled;

#[test]
fn silence_counts_from_the_latest_sign_and_a_running_reviewer_gets_longer() {
    let now = Time::UNIX_EPOCH;
    let ago = |minutes: Option<i64>| minutes.map(|it| now - TimeDelta::minutes(it));
    for (state, sign, asked, waited, expected) in [
        (NotStarted, Some(8), None, None, true),
        (NotStarted, Some(60), Some(7), None, false),
        (NotStarted, Some(60), None, Some(7), false),
        (NotStarted, None, None, None, false),
        (Running, Some(19), None, Some(60), false),
        (Running, Some(20), None, Some(60), true),
    ] {
        let mut status = ReviewerStatus::default();
        (status.state, status.since, status.retriggered_at) = (state, ago(sign), ago(asked));
        assert_eq!(
            has_stalled(&status, ago(waited), Deadlines::default(), now),
            expected,
            "{status:?}"
        );
    }
}
