//! When to try again, and when to stop.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use chrono::Utc;

use crate::{Connection, ForgeError};

const MAX_ATTEMPTS: u32 = 4;
/// After this long with no new failure, an outage that used up all patience is tried afresh.
const COOLING_OFF: Duration = Duration::from_secs(5);

/// Which failures a request may be repeated after.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Retry {
    /// Any passing one.
    Read,
    /// Any passing one but overload, which the caller answers with a smaller request.
    #[cfg(feature = "github")]
    Shrinkable,
    /// None: the caller can do without the answer, so a failure is no sign of an outage either.
    Optional,
    /// Only those that show that it was not carried out.
    Write,
}

/// The current run of failures, shared so that a command's many requests have one deadline.
#[derive(Default)]
pub(super) struct Outage(Mutex<Option<Failing>>);

struct Failing {
    since: Instant,
    latest: Instant,
    error: ForgeError,
}

impl Outage {
    /// Calls `attempt`, with the time that it may take, until it succeeds or should not be repeated.
    pub(super) fn retry<T>(
        &self,
        connection: &Connection,
        retry: Retry,
        attempt: impl Fn(Duration) -> Result<T, ForgeError>,
    ) -> Result<T, ForgeError> {
        let deadline = Instant::now() + self.time_left(connection.patience)?;
        let time_left = || deadline.saturating_duration_since(Instant::now());
        let mut attempts = 0;
        loop {
            let started = Instant::now();
            let error = match attempt(time_left()) {
                Err(error) if error.is_transient() => error,
                answered => {
                    *self.state() = None;
                    return answered;
                }
            };
            if retry == Retry::Optional && !matches!(error, ForgeError::RateLimited(_)) {
                return Err(error);
            }
            // However long a write took to fail, there must be time to look for its effect.
            self.record(if retry == Retry::Write { Instant::now() } else { started }, &error);
            #[cfg(feature = "github")]
            if retry == Retry::Shrinkable && matches!(error, ForgeError::Overloaded(_)) {
                return Err(error);
            }
            let backoff = connection.first_pause * 2u32.pow(attempts);
            let pause = match &error {
                ForgeError::RateLimited(until) => {
                    (*until - Utc::now()).to_std().unwrap_or_default().max(backoff)
                }
                _ => backoff,
            };
            attempts += 1;
            let may_repeat = retry != Retry::Write || !error.may_have_landed();
            if !may_repeat || attempts == MAX_ATTEMPTS || pause >= time_left() {
                return Err(error);
            }
            std::thread::sleep(pause);
        }
    }

    /// The patience that remains, or the error that used it up.
    fn time_left(&self, patience: Duration) -> Result<Duration, ForgeError> {
        let mut state = self.state();
        let Some(failing) = &*state else { return Ok(patience) };
        // Pressing on through a rate limit risks a ban.
        if let ForgeError::RateLimited(until) = failing.error
            && (until - Utc::now()).to_std().is_ok_and(|wait| wait > patience)
        {
            return Err(failing.error.clone());
        }
        if failing.latest.elapsed() > COOLING_OFF {
            *state = None;
            return Ok(patience);
        }
        patience.checked_sub(failing.since.elapsed()).ok_or_else(|| failing.error.clone())
    }

    fn record(&self, started: Instant, error: &ForgeError) {
        let mut state = self.state();
        let since = state.as_ref().map_or(started, |failing| failing.since);
        *state = Some(Failing { since, latest: Instant::now(), error: error.clone() });
    }

    fn state(&self) -> MutexGuard<'_, Option<Failing>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
