//! The limits that review bots have announced, remembered across pull requests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use drover_facts::Time;
use drover_review::{ReviewerState, ReviewerStatus};
use drover_store::{Locked, StoreError, Stored, Versioned};
use serde::{Deserialize, Serialize};

pub(super) const LOCK_PATIENCE: Duration = Duration::from_secs(10);

/// When each bot's quota returns, so that one limit is not run into again on every pull request.
#[derive(Debug, Clone)]
pub struct Quotas {
    path: PathBuf,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Limits {
    reviewers: BTreeMap<String, Limit>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Limit {
    announced_at: Option<Time>,
    until: Time,
}

impl Versioned for Limits {
    const VERSION: u64 = 1;
}

impl Quotas {
    /// The memory kept in a repository's state folder.
    pub fn in_folder(folder: &Path) -> Self {
        Self { path: folder.join("reviewer-quotas.json") }
    }

    /// Takes in the reviewers of one pull request. A review since a limit shows that it has lifted.
    pub fn note(&self, statuses: &[ReviewerStatus], now: Time) -> Result<(), StoreError> {
        let (file, before) = self.open()?;
        let mut limits = before.clone();
        for status in statuses {
            let known = limits.reviewers.get(&status.name);
            if known.is_some_and(|known| status.since <= known.announced_at) {
                continue;
            }
            if let Some(until) = status.limited_until().filter(|until| *until > now) {
                let limit = Limit { announced_at: status.since, until };
                limits.reviewers.insert(status.name.clone(), limit);
            } else if status.state == ReviewerState::Done && status.lacks.is_none() {
                limits.reviewers.remove(&status.name);
            }
        }
        limits.reviewers.retain(|_, limit| limit.until > now);
        if limits == before { Ok(()) } else { file.write(&limits) }
    }

    /// When the reviewer's last known limit lifts.
    pub fn until(&self, reviewer: &str) -> Result<Option<Time>, StoreError> {
        Ok(self.open()?.1.reviewers.get(reviewer).map(|limit| limit.until))
    }

    /// A damaged file costs one request that the bot refuses, so it is simply begun again.
    fn open(&self) -> Result<(Locked, Limits), StoreError> {
        let file = Locked::acquire(&self.path, LOCK_PATIENCE)?;
        let limits = match file.read()? {
            Stored::Found(limits) => limits,
            Stored::Missing | Stored::Damaged(_) => Limits::default(),
        };
        Ok((file, limits))
    }
}
