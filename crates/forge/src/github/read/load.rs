//! Keeps parallel queries within the 60 seconds of work that GitHub allows in a minute.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const WINDOW: Duration = Duration::from_mins(1);
/// Past this much work in the window, queries go one at a time. Those in flight need the rest.
const BUSY: Duration = Duration::from_secs(25);
/// Past this much, they wait.
const FULL: Duration = Duration::from_secs(52);
const PAUSE: Duration = Duration::from_millis(250);

/// The work that GitHub has lately done for us, as its replies' times suggest.
#[derive(Default)]
pub(in crate::github) struct Load {
    recent: Mutex<Recent>,
    single_file: Mutex<()>,
}

#[derive(Default)]
struct Recent {
    /// When each query ended, and how long it took.
    queries: VecDeque<(Instant, Duration)>,
    /// No query was quicker, so this much of each is put down to the network.
    quickest: Option<Duration>,
}

impl Load {
    /// Makes a query once there is room for it.
    pub(super) fn admit<T>(&self, query: impl FnOnce() -> T) -> T {
        let work = || self.recent().work(Instant::now());
        let _turn = (work() > BUSY).then(|| self.single_file.lock());
        while work() > FULL {
            std::thread::sleep(PAUSE);
        }
        let (started, answer) = (Instant::now(), query());
        self.recent().add(Instant::now(), started.elapsed());
        answer
    }

    fn recent(&self) -> MutexGuard<'_, Recent> {
        self.recent.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Recent {
    fn add(&mut self, ended: Instant, took: Duration) {
        self.quickest = Some(self.quickest.map_or(took, |quickest| quickest.min(took)));
        self.queries.push_back((ended, took));
    }

    fn work(&mut self, now: Instant) -> Duration {
        self.queries.retain(|(ended, _)| now.duration_since(*ended) < WINDOW);
        // A network is seldom slower than this, and a listing can be.
        let network = self.quickest.unwrap_or_default().min(Duration::from_secs(1));
        self.queries.iter().map(|(_, took)| took.saturating_sub(network)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slow_queries_count_for_a_minute_and_a_slow_network_does_not() {
        let (start, mut recent) = (Instant::now(), Recent::default());
        (0..50).for_each(|_| recent.add(start, Duration::from_secs(1)));
        assert_eq!(recent.work(start), Duration::ZERO);
        (0..8).for_each(|_| recent.add(start, Duration::from_secs(5)));
        assert_eq!(recent.work(start), Duration::from_secs(32));
        assert_eq!(recent.work(start + WINDOW), Duration::ZERO);
    }
}
