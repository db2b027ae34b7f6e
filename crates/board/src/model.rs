//! What the board knows.

use std::collections::BTreeMap;
use std::time::Duration;

use drover_classify::{Readiness, StateGroup};
use drover_facts::Time;
use drover_forge::PrSummary;
use drover_view::fleet;

use crate::messages::{Action, Event, Key, Sections};

/// How long a look may take, beyond two intervals, before what is shown is called stale.
const SLOW_LOOK: Duration = Duration::from_secs(30);

/// A fleet, and what the person is doing with it. It does no I/O, and is told the time.
#[derive(Debug)]
pub struct Board {
    pub(crate) rows: BTreeMap<Key, Row>,
    /// It stays with its pull request as that moves between groups. `None` is the first row.
    pub(crate) chosen: Option<Key>,
    pub(crate) filter: String,
    pub(crate) is_typing: bool,
    pub(crate) detail: Option<Detail>,
    pub(crate) question: Option<Question>,
    pub(crate) message: Option<String>,
    /// Whether a write that the person asked for is under way.
    pub(crate) is_busy: bool,
    /// The first line of the list that is on the screen, and how many fit.
    pub(crate) window: (usize, usize),
    pub(crate) has_colour: bool,
    interval: Duration,
    looked_at: Option<Time>,
    fault: Option<String>,
}

#[derive(Debug)]
pub(crate) enum Row {
    Listed(PrSummary),
    Read(Box<Readiness>),
}

/// One pull request, on the whole screen.
#[derive(Debug)]
pub(crate) struct Detail {
    pub(crate) key: Key,
    /// `None` while they are being read.
    pub(crate) sections: Option<Sections>,
    pub(crate) scroll: usize,
}

/// An action that waits for a yes.
#[derive(Debug)]
pub(crate) struct Question {
    pub(crate) lines: Vec<String>,
    pub(crate) action: Action,
    /// Whether the screen is too small to show what a yes would mean.
    pub(crate) is_cut: bool,
}

impl Row {
    /// `None` until it has been read.
    pub(crate) fn group(&self) -> Option<StateGroup> {
        self.readiness().map(|readiness| readiness.group)
    }

    pub(crate) fn readiness(&self) -> Option<&Readiness> {
        if let Self::Read(readiness) = self { Some(readiness) } else { None }
    }

    pub(crate) fn title_and_url(&self) -> (&str, &str) {
        match self {
            Self::Listed(pull) => (&pull.title, &pull.url),
            Self::Read(readiness) => (&readiness.title, &readiness.url),
        }
    }

    /// All that a filter looks in.
    fn words(&self, (repository, number): &Key) -> String {
        let name = repository.split_once('/').unwrap_or_default().1;
        let more = self.readiness().map(|it| {
            let codes: String =
                it.blockers.iter().map(|blocker| format!(" {}", blocker.code)).collect();
            format!(
                "{} {} {}{codes}",
                it.group,
                it.author.as_deref().unwrap_or_default(),
                it.base_ref
            )
        });
        format!("{name}#{number} {} {}", self.title_and_url().0, more.unwrap_or_default())
            .to_lowercase()
    }
}

impl Board {
    /// An empty board, for a fleet that is looked at every `interval`.
    pub fn new(interval: Duration, has_colour: bool) -> Self {
        let (rows, chosen, filter, detail, question, message, looked_at, fault) =
            Default::default();
        Self {
            rows,
            chosen,
            filter,
            is_typing: false,
            detail,
            question,
            message,
            is_busy: false,
            window: (0, 1),
            has_colour,
            interval,
            looked_at,
            fault,
        }
    }

    /// Takes in an event, and says what is to be done about it.
    pub fn on(&mut self, event: Event, now: Time) -> Option<Action> {
        match event {
            Event::Pressed(key) => return self.press(key),
            Event::Listed(repository, pulls) => {
                for pull in pulls {
                    self.rows.entry((repository.clone(), pull.number)).or_insert(Row::Listed(pull));
                }
            }
            Event::Read(repository, readiness) => {
                return self.take_in((repository, readiness.number), readiness);
            }
            Event::Ticked(fault) => {
                self.looked_at = if fault.is_none() { Some(now) } else { self.looked_at };
                self.fault = fault;
            }
            Event::Inspected(key, sections) => {
                self.detail
                    .iter_mut()
                    .filter(|it| it.key == key)
                    .for_each(|it| it.sections = Some(sections.clone()));
            }
            Event::Said(message) => self.message = Some(message),
            Event::Finished(message) => {
                (self.message, self.is_busy) = (Some(message), false);
                // Whoever was asked whether to leave the write has nothing more to wait for.
                let leaving = self.question.take_if(|question| question.action == Action::Quit);
                return Some(leaving.map_or(Action::Refresh, |question| question.action));
            }
        }
        None
    }

    /// An open detail is read again when its pull request has changed.
    fn take_in(&mut self, key: Key, readiness: Box<Readiness>) -> Option<Action> {
        let before = self.rows.get(&key).and_then(Row::readiness);
        let has_changed = before.is_some_and(|it| {
            (&it.head_sha, &it.blockers, it.group)
                != (&readiness.head_sha, &readiness.blockers, readiness.group)
        });
        self.rows.insert(key.clone(), Row::Read(readiness));
        (has_changed && self.detail.as_ref().is_some_and(|it| it.key == key))
            .then_some(Action::Inspect(key))
    }

    /// The rows that pass the filter, in the order of the screen.
    pub(crate) fn shown(&self) -> Vec<(&Key, &Row)> {
        let filter = self.filter.to_lowercase();
        let passes = |(key, row): &(&Key, &Row)| {
            let words = if filter.is_empty() { String::new() } else { row.words(key) };
            filter.split_whitespace().all(|word| words.contains(word))
        };
        let mut rows: Vec<_> = self.rows.iter().filter(passes).collect();
        rows.sort_by_key(|(_, row)| (row.group().is_none(), row.group()));
        rows
    }

    /// Where the chosen row is among those.
    pub(crate) fn place(&self, shown: &[(&Key, &Row)]) -> usize {
        shown.iter().position(|(key, _)| Some(*key) == self.chosen.as_ref()).unwrap_or(0)
    }

    pub(crate) fn label(&self, (repository, number): &Key) -> String {
        let ends = self.rows.first_key_value().zip(self.rows.last_key_value());
        fleet::label(
            repository,
            number,
            ends.is_none_or(|((first, _), (last, _))| first.0 == last.0),
        )
    }

    /// How fresh the rows are, as an error if they are stale.
    pub(crate) fn freshness(&self, now: Time) -> Result<String, String> {
        let read = self.rows.values().filter(|row| row.group().is_some()).count();
        let is_overdue =
            |at: Time| (now - at).to_std().is_ok_and(|age| age > self.interval * 2 + SLOW_LOOK);
        match (self.looked_at, &self.fault) {
            (None, Some(fault)) => Err(format!("STALE: {fault}")),
            (Some(at), Some(fault)) => Err(format!("STALE for {}: {fault}", fleet::age(at, now))),
            (Some(at), None) if is_overdue(at) => Err(format!(
                "STALE for {}: the forge is slow, or its quota is low",
                fleet::age(at, now)
            )),
            (Some(at), None) => Ok(format!("updated {} ago", fleet::age(at, now))),
            (None, None) => Ok(format!("read {read} of {}…", self.rows.len())),
        }
    }

    pub(crate) fn has_looked(&self) -> bool {
        self.looked_at.is_some()
    }
}
