//! A clock whose sleep can be cut short.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use drover_facts::{Clock, Time};

const SLICE: Duration = Duration::from_millis(250);

/// A clock that stops sleeping, within a quarter of a second, once a flag is raised.
#[derive(Clone, Copy)]
pub struct Cancellable<'a> {
    clock: &'a dyn Clock,
    flag: Option<&'a AtomicBool>,
}

impl<'a> Cancellable<'a> {
    /// With no flag, it sleeps as `clock` does.
    pub fn new(clock: &'a dyn Clock, flag: Option<&'a AtomicBool>) -> Self {
        Self { clock, flag }
    }

    /// Whether the flag has been raised.
    pub fn is_cancelled(&self) -> bool {
        self.flag.is_some_and(|flag| flag.load(Relaxed))
    }
}

impl Clock for Cancellable<'_> {
    fn now(&self) -> Time {
        self.clock.now()
    }

    fn sleep(&self, mut left: Duration) {
        while !left.is_zero() && !self.is_cancelled() {
            let slice = if self.flag.is_some() { left.min(SLICE) } else { left };
            self.clock.sleep(slice);
            left -= slice;
        }
    }
}
