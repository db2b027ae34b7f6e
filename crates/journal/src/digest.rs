//! Many entries, summed up.

use std::collections::BTreeMap;

use drover_classify::StateGroup;
use drover_facts::{PrNumber, Sha, Time};
use schemars::JsonSchema;
use serde::Serialize;

use crate::entry::{Entry, EntryKind};

/// Where some entries leave each pull request, and their totals.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Digest {
    /// Those that need a person come first. A row with no number is a failure of a whole run.
    pub prs: Vec<PullDigest>,
    /// How many writes were asked for.
    pub writes: usize,
    /// How often a fixer was called.
    pub rounds: usize,
    /// What the fixers said that they cost.
    pub cost_usd: f64,
}

/// The last that is known of one pull request.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct PullDigest {
    /// Its repository, as `host/owner/name`.
    pub repository: String,
    /// Its number.
    pub number: Option<PrNumber>,
    /// Its title, which is untrusted.
    pub title: Option<String>,
    /// Who must act; `None` if no run has said, as when one is still going or was killed.
    pub group: Option<StateGroup>,
    /// When that was recorded.
    pub at: Time,
    /// Its head then.
    pub head_sha: Option<Sha>,
    /// Why.
    pub detail: String,
    /// How often a fixer was called for it.
    pub rounds: usize,
}

impl Digest {
    /// Of entries that are oldest first.
    pub fn of(entries: &[Entry]) -> Self {
        let (mut digest, mut prs) = (Self::default(), BTreeMap::<_, (PullDigest, &str)>::new());
        for entry in entries {
            let is_round = entry.kind == EntryKind::Round;
            digest.writes += usize::from(entry.kind == EntryKind::Write);
            digest.rounds += usize::from(is_round);
            digest.cost_usd += entry.cost_usd.unwrap_or(0.0);
            if entry.number.is_none() && entry.group.is_none() {
                continue;
            }
            let failure = entry.number.is_none().then_some(&entry.detail);
            let (row, said_by) =
                prs.entry((entry.repository.to_lowercase(), entry.number, failure)).or_default();
            row.rounds += usize::from(is_round);
            row.title = entry.title.clone().or(row.title.take());
            // A comment or a clean-up changes no standing. A new round or a new head does.
            let has_moved_on =
                is_round || entry.head_sha.is_some() && entry.head_sha != row.head_sha;
            // That the work is still undone is no answer to another command's call for a person.
            let is_old_news = (row.group, entry.group)
                == (Some(StateGroup::NeedsPerson), Some(StateGroup::NeedsWork))
                && entry.command != *said_by
                && !has_moved_on;
            if entry.group.is_some() && !is_old_news
                || row.group.is_none()
                || has_moved_on && row.group != Some(StateGroup::Merged)
            {
                let Entry { repository, number, group, at, head_sha, detail, .. } = entry.clone();
                *said_by = &entry.command;
                *row = PullDigest {
                    repository,
                    number,
                    group,
                    at,
                    head_sha,
                    detail,
                    ..std::mem::take(row)
                };
            }
        }
        digest.prs = prs.into_values().map(|(row, _)| row).collect();
        // A run that left no outcome may have died.
        digest
            .prs
            .sort_by_key(|row| (row.group.unwrap_or(StateGroup::NeedsPerson), row.group.is_none()));
        digest
    }
}
