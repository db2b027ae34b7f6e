//! What the fixers of one run share: the slots, the model's state and the money.

use std::time::Duration;

use drover_facts::Time;

use crate::fix::{Attempt, FixError, ModelFault, ModelFaultKind};
use crate::options::LoopOptions;

/// The first pause after a model's failure, in intervals. Each further one is twice as long.
const FIRST_PAUSE: u32 = 5;
const LONGEST_PAUSE: Duration = Duration::from_hours(1);

/// The fixers of one run.
#[derive(Debug, Default)]
pub struct Fixers {
    running: usize,
    spent_usd: f64,
    /// The shares of the budget that the running rounds were given.
    reserved_usd: f64,
    pause: Option<Pause>,
}

#[derive(Debug)]
struct Pause {
    fault: ModelFault,
    until: Time,
    length: Duration,
}

/// Whether a round could begin now.
#[derive(Debug, Clone, PartialEq)]
pub enum Slot {
    /// Yes.
    Free {
        /// What the run has spent, or has given to rounds that are under way.
        committed_usd: f64,
        /// How many rounds could begin now, this one included. They share what is left.
        rounds: usize,
    },
    /// Not until another has ended.
    Busy,
    /// Not while the model fails like this.
    Paused(ModelFault),
}

impl Fixers {
    /// After a pause, one round alone finds out whether the model is back. `pulls` is how many pull
    /// requests the run is still driving.
    pub fn slot(&self, options: &LoopOptions, pulls: usize, now: Time) -> Slot {
        match &self.pause {
            Some(pause) if pause.stands(now) => Slot::Paused(pause.fault.clone()),
            Some(_) if self.running > 0 => Slot::Busy,
            _ if self.running >= options.jobs.max(1) => Slot::Busy,
            _ => Slot::Free {
                committed_usd: self.spent_usd + self.reserved_usd,
                rounds: options.jobs.min(pulls).saturating_sub(self.running).max(1),
            },
        }
    }

    /// Takes a slot, and sets a share of the budget aside.
    pub fn begin(&mut self, share_usd: Option<f64>) {
        self.reserved_usd += share_usd.unwrap_or_default();
        self.running += 1;
    }

    /// Frees a slot. A round that began before a pause neither lengthens it nor ends it.
    pub fn end(
        &mut self,
        attempt: &Attempt,
        share_usd: Option<f64>,
        options: &LoopOptions,
        now: Time,
    ) {
        self.running = self.running.saturating_sub(1);
        self.reserved_usd = (self.reserved_usd - share_usd.unwrap_or_default()).max(0.0);
        self.spent_usd += attempt.cost_usd.unwrap_or_default();
        if self.pause.as_ref().is_some_and(|pause| pause.stands(now)) {
            return;
        }
        let earlier = self.pause.take();
        if let Err(FixError::Model(fault)) = &attempt.outcome {
            let first = options.interval.saturating_mul(FIRST_PAUSE);
            let length = earlier.map_or(first, |pause| pause.length * 2).min(LONGEST_PAUSE);
            self.pause = Some(Pause { fault: fault.clone(), until: now + length, length });
        }
    }
}

impl Pause {
    fn stands(&self, now: Time) -> bool {
        now < self.until || !passes(&self.fault)
    }
}

/// Whether time mends it.
pub(super) fn passes(fault: &ModelFault) -> bool {
    matches!(fault.kind, ModelFaultKind::UsageLimit | ModelFaultKind::Outage)
}
