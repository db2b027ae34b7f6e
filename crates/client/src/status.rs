//! `pr-status`.

use drover_classify::Readiness;
use drover_facts::{PrFacts, build};
use drover_forge::PrSummary;
use drover_gate::{Gate, GateError};
use drover_locate::{Group, Selection};
use schemars::JsonSchema;
use serde::Serialize;

use crate::client::Client;
use crate::error::Error;

/// The readiness of each pull request.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct StatusAnswer {
    /// By repository and number. One that could not be read has the blocker `incomplete`.
    pub prs: Vec<Readiness>,
    /// How many repositories were listed.
    #[serde(skip)]
    pub repositories: usize,
    /// Why a repository or a name gave no pull requests.
    #[serde(skip)]
    pub unlisted: Vec<Error>,
    /// Why a pull request could not be judged.
    #[serde(skip)]
    pub unread: Vec<GateError>,
}

impl Client {
    /// Judges every chosen pull request that can be read. `progress` hears how many are done, of
    /// how many.
    pub fn status(
        &self,
        selection: &Selection,
        progress: &dyn Fn(usize, usize),
    ) -> Result<StatusAnswer, Error> {
        let (mut answer, mut groups) = (StatusAnswer::default(), Vec::new());
        for group in selection.groups(&self.locator)? {
            match group {
                Ok(group) => groups.push(group),
                Err(error) => answer.unlisted.push(error.into()),
            }
        }
        answer.repositories = groups.len();
        let total = groups.iter().map(|group| group.pulls.len()).sum();
        for group in &groups {
            answer.read(&self.gate(&group.origin)?, group, |done| progress(done, total));
        }
        Ok(answer)
    }
}

impl StatusAnswer {
    /// What went wrong, each thing once.
    pub fn messages(&self) -> Vec<String> {
        let unlisted = self.unlisted.iter().map(Error::to_string);
        let mut messages: Vec<_> =
            unlisted.chain(self.unread.iter().map(GateError::to_string)).collect();
        messages.sort();
        messages.dedup();
        messages
    }

    /// Whether something is missing that asking again will not bring.
    pub fn has_failed(&self) -> bool {
        !self.unlisted.is_empty() || self.unread.iter().any(|error| !error.is_transient())
    }

    fn read(&mut self, gate: &Gate<'_>, group: &Group, tick: impl Fn(usize)) {
        let first = self.prs.len();
        tick(first);
        gate.forge().read_each(&group.pulls, &mut |number, facts| {
            let judged = facts.map_err(GateError::from).and_then(|facts| gate.judge(facts));
            self.prs.push(judged.map(|it| it.readiness).unwrap_or_else(|error| {
                let listed = group.pulls.iter().find(|pull| pull.number == number).cloned();
                let PrSummary { title, url, .. } = listed.unwrap_or_default();
                let mut known = build!(PrFacts { number, title, url });
                known.repository.name_with_owner = group.origin.repo.name.to_string();
                let answer =
                    Readiness::unreadable(&known, &error.to_string(), error.is_transient());
                self.unread.push(error);
                answer
            }));
            tick(self.prs.len());
        });
        self.prs[first..].sort_by_key(|answer| answer.number);
    }
}
