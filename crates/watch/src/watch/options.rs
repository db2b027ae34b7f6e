//! What a watch is asked for.

use std::time::Duration;

use drover_facts::Time;

use crate::until::Until;

/// What to wait for, and how.
#[derive(Debug, Clone)]
pub struct WatchOptions {
    /// What to wait for.
    pub until: Until,
    /// Whether one failure ends the wait.
    pub fail_fast: bool,
    /// Whether to go on past a change.
    pub follow: bool,
    /// The least pause between two ticks.
    pub interval: Duration,
    /// When to give up.
    pub deadline: Option<Time>,
}

impl Default for WatchOptions {
    fn default() -> Self {
        let interval = Duration::from_mins(1);
        Self { until: Until::default(), fail_fast: false, follow: false, interval, deadline: None }
    }
}
