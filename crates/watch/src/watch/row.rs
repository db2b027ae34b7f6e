//! One pull request under watch.

use std::time::Duration;

use drover_classify::{Code, Readiness};
use drover_facts::{PrFacts, PrState, RemovalReason, Sha, Time};
use drover_forge::{ForgeError, QueueRemoval};

use super::options::WatchOptions;
use crate::{Delta, Snapshot, Standing};

/// How seldom a pull request is read for the sake of its base or a dependency.
const TICKS_BETWEEN_LOOKS: u32 = 3;

/// The latest that is known of one pull request.
#[derive(Debug, Clone)]
pub struct Row {
    /// Its number, or `owner/repo#number` in a watch of several repositories.
    pub name: String,
    /// The gate's answer.
    pub readiness: Readiness,
    /// Where it stands in the wait.
    pub standing: Standing,
    /// What is compared.
    pub snapshot: Snapshot,
    /// What the latest tick found changed.
    pub delta: Delta,
    /// When it was last found changed.
    pub changed_at: Option<Time>,
    pub(super) queue: Queue,
    pub(super) read_at: Option<Time>,
}

/// What has been seen of a pull request's stay in the merge queue.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) enum Queue {
    #[default]
    Outside,
    /// It may have been ejected before the watch began.
    Unasked,
    Inside,
    /// It has gone, and the forge has not said why. An entry goes a moment before a merge shows.
    Leaving,
    Left(Option<Sha>, String),
}

impl Queue {
    /// `removals` is called only where its answer matters.
    pub(super) fn after(
        self,
        facts: &PrFacts,
        removals: impl FnOnce() -> Result<Vec<QueueRemoval>, ForgeError>,
    ) -> Self {
        let left = |why: &str| {
            Self::Left(facts.head_sha.clone(), format!("it left the merge queue ({why})"))
        };
        match self {
            _ if facts.queue_entry.is_some() => Self::Inside,
            _ if facts.state != PrState::Open || !facts.has_merge_queue => Self::Outside,
            Self::Left(ref head, _) if *head == facts.head_sha => self,
            Self::Outside | Self::Left(..) => Self::Outside,
            _ => match removals().map(|mut removals| removals.pop()) {
                Ok(Some(removal)) => match &removal.reason {
                    Some(RemovalReason::Merged) => Self::Outside,
                    why => left(why.as_ref().map_or("no reason given", RemovalReason::as_str)),
                },
                Err(error) if error.is_transient() => self,
                _ if self == Self::Unasked => Self::Outside,
                _ if self == Self::Inside => Self::Leaving,
                _ => left("no reason given"),
            },
        }
    }

    pub(super) fn is_in_doubt(&self, facts: &PrFacts) -> bool {
        facts.queue_entry.is_none() && matches!(self, Self::Unasked | Self::Inside | Self::Leaving)
    }
}

impl Row {
    /// A row from a reading, with no change noted.
    pub(super) fn new(
        name: String,
        readiness: Readiness,
        snapshot: Snapshot,
        queue: Queue,
        options: &WatchOptions,
    ) -> Self {
        let ejection = match &queue {
            Queue::Left(_, why) => Some(why.as_str()),
            _ => None,
        };
        let standing = options.until.judge(&readiness, ejection, options.fail_fast);
        let (delta, changed_at) = (Delta::default(), None);
        Self { name, readiness, standing, snapshot, delta, changed_at, queue, read_at: None }
    }

    /// Whether it may have changed in a way that no probe shows: a reviewer's state by the clock,
    /// or what it waits for outside itself.
    pub(super) fn has_lapsed(&self, now: Time, interval: Duration) -> bool {
        let waits_on_others =
            self.readiness.has(Code::DependsOn) || self.readiness.has(Code::BaseRed);
        let age = self.read_at.and_then(|at| (now - at).to_std().ok()).unwrap_or_default();
        let is_due = waits_on_others && age / TICKS_BETWEEN_LOOKS >= interval;
        let mut lapses = self.readiness.reviewers.iter().filter_map(|it| it.lapses_at);
        !self.has_ended() && (is_due || lapses.any(|at| at <= now))
    }

    /// Whether it is merged or closed.
    pub fn has_ended(&self) -> bool {
        self.snapshot.state != PrState::Open
    }
}
