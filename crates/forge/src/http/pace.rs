//! Writes go one at a time and a second apart, as GitHub asks.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// How many writes that post nothing may go ahead of their turn, so that one merge and its clean-up
/// do not wait.
const BURST: u32 = 3;

/// Whether a request waits for its turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "github"), expect(dead_code, reason = "only GitHub asks for it"))]
pub(crate) enum Pace {
    /// Never.
    Free,
    /// After the first few.
    Write,
    /// Always.
    Post,
}

/// When the next write is due.
#[derive(Default)]
pub(super) struct Turns(Mutex<Option<Instant>>);

impl Turns {
    pub(super) fn take<T>(&self, pace: Pace, gap: Duration, send: impl FnOnce() -> T) -> T {
        let lead = match pace {
            Pace::Free => return send(),
            Pace::Write => gap * BURST,
            Pace::Post => Duration::ZERO,
        };
        let mut due = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(due) = *due {
            std::thread::sleep(due.saturating_duration_since(Instant::now() + lead));
        }
        let outcome = send();
        *due = (*due).max(Some(Instant::now())).map(|last| last + gap);
        outcome
    }
}
