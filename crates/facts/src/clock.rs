//! The passing of time, as something that drivers are given.

use std::time::{Duration, SystemTime};

use crate::Time;

/// Tells the time and waits. Decisions take a [`Time`]; only drivers take a clock.
pub trait Clock: Sync {
    /// The present.
    fn now(&self) -> Time;

    /// Returns once `duration` has passed.
    fn sleep(&self, duration: Duration);

    /// How long ago `earlier` was, or zero if it is yet to come.
    fn since(&self, earlier: Time) -> Duration {
        (self.now() - earlier).to_std().unwrap_or_default()
    }
}

/// This machine's clock.
#[derive(Debug, Clone, Copy, Default)]
pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Time {
        SystemTime::now().into()
    }

    fn sleep(&self, duration: Duration) {
        std::thread::sleep(duration);
    }
}
