//! Leaves a fifth of each quota to whoever shares it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use drover_facts::Time;
use drover_forge::{Exchange, Quota};

const NOT_MODIFIED: u16 = 304;

/// What has been spent since the last pause, by budget. Clones share one count.
///
/// Call [`observe`](Self::observe) from [`Connection::observer`](drover_forge::Connection).
#[derive(Debug, Clone, Default)]
pub struct Meter(Arc<Mutex<BTreeMap<String, (Quota, u32)>>>);

impl Meter {
    /// Counts one request.
    pub fn observe(&self, exchange: &Exchange) {
        let Some(quota) = &exchange.quota else { return };
        let cost = quota.cost.unwrap_or(u32::from(exchange.status != Some(NOT_MODIFIED)));
        let mut budgets = self.budgets();
        let spent = budgets.get(&quota.resource).map_or(0, |(_, spent)| *spent);
        budgets.insert(quota.resource.clone(), (quota.clone(), spent.saturating_add(cost)));
    }

    /// Each budget that has been used since the last pause, as it last stood.
    pub fn quotas(&self) -> Vec<Quota> {
        self.budgets().values().map(|(quota, _)| quota.clone()).collect()
    }

    /// The pause that makes the latest spending affordable. The count starts again.
    pub(super) fn take_pause(&self, now: Time) -> Duration {
        let budgets = std::mem::take(&mut *self.budgets());
        budgets.values().map(|(quota, spent)| pause(quota, *spent, now)).max().unwrap_or_default()
    }

    fn budgets(&self) -> MutexGuard<'_, BTreeMap<String, (Quota, u32)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Half of a budget may go at any speed. What is left above the reserve is spread until the reset.
fn pause(quota: &Quota, spent: u32, now: Time) -> Duration {
    if spent == 0 || quota.remaining.saturating_sub(spent) > quota.limit / 2 {
        return Duration::ZERO;
    }
    let affordable_ticks = quota.remaining.saturating_sub(quota.limit / 5) / spent;
    (quota.resets_at - now).to_std().unwrap_or_default() / (affordable_ticks + 1)
}
