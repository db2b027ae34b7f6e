//! Notices change on a forge that has neither rollups nor ETags.

use std::hash::Hash;

use chrono::{SubsecRound, TimeDelta, Utc};
use drover_facts::{PrNumber, format_time};
use serde::Deserialize;
use serde_json::{Value, json};

use super::paging::Row;
use super::{Gitea, WORKERS, wire};
use crate::feed::{digest, parent};
use crate::{ChangeProbe, ForgeError, ProbeMemory, Targets, parallel};

/// Up to this many pull requests, their threads are read on each probe: nothing else shows that
/// one was resolved or edited.
const CLOSE_LOOKS: usize = 10;
/// How far back edits are asked for. It outlasts most pauses, and a clock that is a little off.
const EDITS_WINDOW: TimeDelta = TimeDelta::hours(1);

#[derive(Deserialize)]
struct Comment(Value);

impl Row for Comment {
    type Page = Option<Vec<Self>>;
    /// Those on issues, for a token that may read only pull requests.
    const SOME_ARE_HIDDEN: bool = true;

    fn key(&self) -> impl Eq + Hash + use<> {
        self.0["id"].as_u64()
    }
}

impl Gitea {
    pub(crate) fn probe(
        &self,
        targets: &Targets,
        memory: &mut ProbeMemory,
    ) -> Result<Vec<ChangeProbe>, ForgeError> {
        let mut pulls = match targets {
            Targets::Named(numbers) if numbers.len() <= CLOSE_LOOKS => Vec::new(),
            _ => self.open(None)?,
        };
        let numbers = match targets {
            Targets::Open => pulls.iter().map(|pull| pull.number).collect(),
            Targets::Named(numbers) => numbers.clone(),
        };
        pulls.retain(|pull| numbers.contains(&pull.number));
        let is_close = numbers.len() <= CLOSE_LOOKS;
        let look = |number: &PrNumber| match pulls.iter().find(|pull| pull.number == *number) {
            Some(pull) => Ok(self.outline(pull, is_close)),
            None => match self.pull(*number) {
                Err(ForgeError::NoPullRequest(..)) => Ok(0),
                pull => Ok(self.outline(&pull?, is_close)),
            },
        };
        let mut digests = Vec::new();
        let numbered = |number: &PrNumber| look(number).map(|found| (*number, found));
        parallel::for_each(WORKERS, numbers.iter(), numbered, |found: Result<_, ForgeError>| {
            digests.push(found)
        });
        let digests = digests.into_iter().collect::<Result<Vec<_>, _>>()?;
        let edited = if is_close { Vec::new() } else { self.edited(memory)? };
        let probe = |(number, digest): (PrNumber, u64)| ChangeProbe {
            summary: number.into(),
            digest,
            is_touched: edited.contains(&number),
            ..Default::default()
        };
        Ok(digests.into_iter().map(probe).collect())
    }

    fn outline(&self, pull: &wire::Pull, is_close: bool) -> u64 {
        let said = is_close.then(|| self.conversation(pull));
        digest(&json!([
            [&pull.head.sha, &pull.base.sha],
            [&pull.title, &pull.base.branch],
            pull.label_names(),
            (pull.state(), pull.mergeable, pull.updated_at),
            self.checks(&pull.head.sha),
            said.map(|said| (said.activity, said.threads)),
        ]))
    }

    /// The pull requests on which a conversation comment has been written or edited.
    fn edited(&self, memory: &mut ProbeMemory) -> Result<Vec<PrNumber>, ForgeError> {
        let since = format_time((Utc::now() - EDITS_WINDOW).trunc_subsecs(0));
        let list =
            self.list::<Comment>(|| self.get(&["issues", "comments"]).query("since", &since));
        let rows: Vec<Value> = match list.whole() {
            Ok(rows) => rows.into_iter().map(|row| row.0).collect(),
            Err(error) if error.is_transient() => return Err(error),
            Err(_) => return Ok(Vec::new()),
        };
        let fresh = memory.feeds.entry("issues").or_default().news(&rows);
        Ok(fresh.into_iter().filter_map(parent).collect())
    }
}
