//! The newest comments that this process has read, by which a stale reading is known.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use drover_cursor::LONGEST_LAG;
use drover_facts::{Activity, ActivityKind, PrFacts, PrNumber, Time};

type Key = (PrNumber, ActivityKind, String);
/// When a comment was last edited, and when it was written.
type Version = (Option<Time>, Option<Time>);

/// It forgets a comment that has stood for a minute, so a deleted one holds nothing up for longer.
#[derive(Default)]
pub(crate) struct Recent(Mutex<HashMap<Key, Version>>);

impl Recent {
    /// Takes in a reading, and says whether it is whole and yet lacks what an earlier one showed.
    pub(crate) fn take_in(&self, facts: &PrFacts, now: Time) -> bool {
        let is_recent = |(edited_at, at): &Version| {
            edited_at.max(at).is_some_and(|changed| (now - changed).abs() < LONGEST_LAG)
        };
        let entry = |it: &Activity| ((facts.number, it.kind, it.id.clone()), (it.edited_at, it.at));
        let published = facts.activity.seen().iter().filter(|it| !it.is_draft());
        let shown: HashMap<Key, Version> =
            published.map(entry).filter(|(_, version)| is_recent(version)).collect();

        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|_, version| is_recent(version));
        let lacks = |(key, version): (&Key, &Version)| {
            key.0 == facts.number && shown.get(key) < Some(version)
        };
        let is_stale = facts.activity.known().is_some() && known.iter().any(lacks);
        for (key, version) in shown {
            known.entry(key).and_modify(|it| *it = version.max(*it)).or_insert(version);
        }
        is_stale
    }
}
