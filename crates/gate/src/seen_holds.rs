//! A forge's replica may answer with an older state. That must not lift a hold which has been read.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use drover_classify::Code;
use drover_facts::{PrFacts, PrNumber, Time};

use crate::judgement::Judgement;

/// No replica trails for longer, and a time that has really gone back must not hold for ever.
const LONGEST_LAG: Duration = Duration::from_mins(1);

/// The pull requests that were lately read as held.
#[derive(Default)]
pub(crate) struct SeenHolds(Mutex<HashMap<PrNumber, Seen>>);

struct Seen {
    at: Time,
    updated_at: Option<Time>,
}

impl SeenHolds {
    /// Leaves a gap in a reading that is older than one which showed a hold.
    pub(crate) fn doubt(&self, facts: &mut PrFacts, now: Time) {
        let is_newer =
            |seen: &Seen| now < seen.at + LONGEST_LAG && facts.updated_at < seen.updated_at;
        if self.seen().get(&facts.number).is_some_and(is_newer) {
            facts.activity.mark_unknown("the forge gave an older state than one that was held");
        }
    }

    pub(crate) fn note(&self, Judgement { facts, readiness, .. }: &Judgement, now: Time) {
        if readiness.has(Code::Held) {
            let mut seen = self.seen();
            let updated_at =
                facts.updated_at.max(seen.get(&facts.number).and_then(|it| it.updated_at));
            seen.insert(facts.number, Seen { at: now, updated_at });
        }
    }

    fn seen(&self) -> MutexGuard<'_, HashMap<PrNumber, Seen>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
