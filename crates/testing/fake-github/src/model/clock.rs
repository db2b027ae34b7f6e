//! Times and ids.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};

use chrono::{DateTime, SecondsFormat, TimeDelta, Timelike, Utc};

/// An instant. GitHub keeps whole seconds.
pub type Time = DateTime<Utc>;

/// Reads an RFC 3339 time such as `2026-03-01T12:00:00Z`, and panics on anything else.
pub fn time(text: &str) -> Time {
    DateTime::parse_from_rfc3339(text).expect("an RFC 3339 time").to_utc()
}

/// The time that many seconds before the present.
pub fn ago(seconds: i64) -> Time {
    let now = Utc::now();
    now.with_nanosecond(0).unwrap_or(now) - TimeDelta::seconds(seconds)
}

pub(crate) fn stamp(time: Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}

/// Real job, run and comment ids exceed 32 bits, so these do too.
const FIRST_ID: u64 = 30_000_000_001;

/// The source of times and ids that every part of one world shares.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clock {
    shared: Arc<Shared>,
    pinned: Option<Time>,
}

#[derive(Debug, Default)]
struct Shared {
    ids: AtomicU64,
    /// Epoch seconds, or zero while the clock runs.
    stopped_at: AtomicI64,
}

impl Clock {
    pub(crate) fn now(&self) -> Time {
        let stopped = match self.shared.stopped_at.load(Relaxed) {
            0 => None,
            seconds => DateTime::from_timestamp(seconds, 0),
        };
        self.pinned.or(stopped).unwrap_or_else(|| ago(0))
    }

    pub(crate) fn id(&self) -> u64 {
        FIRST_ID + self.shared.ids.fetch_add(1, Relaxed)
    }

    /// A commit id whose abbreviations differ from those of its neighbours.
    pub(crate) fn sha(&self) -> String {
        let id = self.id();
        let scrambled = u128::from(id).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
        format!("{scrambled:032x}{:08x}", id & 0xffff_ffff)
    }

    pub(crate) fn stop_at(&self, time: Time) {
        self.shared.stopped_at.store(time.timestamp(), Relaxed);
    }

    pub(crate) fn unpinned(&self) -> Self {
        Self { shared: Arc::clone(&self.shared), pinned: None }
    }

    /// A view of this clock that always shows `time`.
    pub(crate) fn pinned(&self, time: Time) -> Self {
        Self { shared: Arc::clone(&self.shared), pinned: Some(time) }
    }
}
