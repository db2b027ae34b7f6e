//! How soon to look again. What a write of ours has started may end at any moment.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// A wait is overrun by at most one part in this many.
const PARTS: u32 = 3;

/// When the last write was accepted.
pub(crate) struct LastWrite {
    at: Mutex<Option<Instant>>,
    first_look: Duration,
}

impl LastWrite {
    pub(super) fn new(first_look: Duration) -> Self {
        Self { at: Mutex::default(), first_look }
    }

    pub(super) fn is_now(&self) {
        *self.at.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
    }

    pub(crate) fn next_look(&self, interval: Duration) -> Duration {
        let at = *self.at.lock().unwrap_or_else(PoisonError::into_inner);
        at.map_or(interval, |at| self.pause(at.elapsed(), interval))
    }

    fn pause(&self, since_write: Duration, interval: Duration) -> Duration {
        (since_write / PARTS).max(self.first_look).min(interval)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usual() -> LastWrite {
        LastWrite::new(Duration::from_secs(2))
    }

    /// When a run of CI that takes this many seconds is seen to have ended, and after how many looks.
    fn seen(seconds: u64) -> (u64, usize) {
        let after = |at: &Duration| Some(*at + usual().pause(*at, Duration::from_mins(1)));
        let mut looks = std::iter::successors(Some(Duration::ZERO), after).enumerate();
        looks
            .find(|(_, at)| at.as_secs() >= seconds)
            .map(|(count, at)| (at.as_secs(), count))
            .unwrap()
    }

    #[test]
    fn short_runs_are_seen_at_once_and_long_ones_cost_few_more_looks() {
        assert_eq!([seen(6), seen(60), seen(900)], [(6, 3), (79, 12), (909, 27)]);
    }

    #[test]
    fn with_no_write_or_a_short_interval_the_interval_holds() {
        let (minute, moment) = (Duration::from_mins(1), Duration::from_millis(200));
        assert_eq!(usual().next_look(minute), minute);
        assert_eq!(usual().pause(Duration::ZERO, moment), moment);
    }
}
