//! `pr-status`.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread;

use drover_classify::Readiness;
use drover_facts::{PrFacts, build};
use drover_forge::{PrSummary, parallel};
use drover_gate::GateError;
use drover_locate::{LocateError, Selection, Source};
use schemars::JsonSchema;
use serde::Serialize;

use crate::client::Client;
use crate::error::Error;

/// How many repositories are read at once. With their batches, that stays well under the 100 requests
/// that GitHub allows in flight.
const WORKERS: usize = 4;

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

/// How many pull requests have been read, of how many that are known.
struct Tally<'a> {
    done: AtomicUsize,
    known: AtomicUsize,
    show: &'a (dyn Fn(usize, usize) + Sync),
}

impl Client {
    /// Judges every chosen pull request that can be read. `progress` hears how many are done, of
    /// how many.
    pub fn status(
        &self,
        selection: &Selection,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<StatusAnswer, Error> {
        let sources = selection.sources(&self.locator)?;
        let (tally, mut parts) =
            (Tally { done: 0.into(), known: 0.into(), show: progress }, Vec::new());
        let read = |(place, source): (usize, Result<Source, LocateError>)| match source {
            Ok(source) => (place, self.read_source(selection, &source, &tally)),
            Err(error) => (
                place,
                Ok(StatusAnswer { unlisted: vec![error.into()], ..StatusAnswer::default() }),
            ),
        };
        parallel::for_each(WORKERS, sources.into_iter().enumerate(), read, |part| parts.push(part));
        parts.sort_by_key(|(place, _)| *place);
        parts.into_iter().try_fold(StatusAnswer::default(), |whole, (_, part)| Ok(whole.and(part?)))
    }

    /// Each page is read while the next is being listed.
    fn read_source(
        &self,
        selection: &Selection,
        source: &Source,
        tally: &Tally<'_>,
    ) -> Result<StatusAnswer, Error> {
        let (origin, (sender, pages)) = (&source.origin, mpsc::channel());
        let (gate, mut answer, mut failures) =
            (self.gate(origin)?, StatusAnswer::default(), Vec::new());
        let (listed, listing) = thread::scope(|scope| {
            let lister = scope.spawn(move || {
                let mut listed = HashMap::new();
                let mut send = |page: Vec<PrSummary>| {
                    tally.known.fetch_add(page.len(), Relaxed);
                    listed.extend(page.iter().map(|pull| (pull.number, pull.clone())));
                    _ = sender.send(page);
                };
                let listing = selection.list(source, &mut send);
                (listed, listing)
            });
            origin.forge.read_pages(&mut pages.into_iter(), &mut |number, facts| {
                match facts.map_err(GateError::from).and_then(|facts| gate.judge(facts)) {
                    Ok(judgement) => answer.prs.push(judgement.readiness),
                    Err(error) => failures.push((number, error)),
                }
                (tally.show)(tally.done.fetch_add(1, Relaxed) + 1, tally.known.load(Relaxed));
            });
            parallel::join(lister)
        });
        for (number, error) in failures {
            let PrSummary { title, url, .. } = listed.get(&number).cloned().unwrap_or_default();
            let mut known = build!(PrFacts { number, title, url });
            known.repository.name_with_owner = origin.repo.name.to_string();
            answer.prs.push(Readiness::unreadable(
                &known,
                &error.to_string(),
                error.is_transient(),
            ));
            answer.unread.push(error);
        }
        answer.prs.sort_by_key(|answer| answer.number);
        answer.repositories = usize::from(listing.is_ok() || !listed.is_empty());
        answer.unlisted.extend(listing.err().map(Error::from));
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

    fn and(mut self, more: Self) -> Self {
        self.prs.extend(more.prs);
        self.unlisted.extend(more.unlisted);
        self.unread.extend(more.unread);
        Self { repositories: self.repositories + more.repositories, ..self }
    }
}
