//! Writes the journal. Every write to a forge passes through here, whichever job makes it.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use drover_classify::StateGroup;
use drover_facts::{Clock, PrFacts, PrNumber, SystemClock};
use drover_forge::Write;
use drover_journal::{Entry, EntryKind, Journal};
use drover_locate::{Locator, Repo};
use drover_worktree::teardown::{Checkout, TeardownReport};

use crate::client::Client;
use crate::error::Error;
use crate::state::top_folder;

/// How the names of the variables end whose values a fixer might print, and nobody should read.
const SECRET_NAMES: [&str; 5] = ["TOKEN", "KEY", "SECRET", "PASSWORD", "CREDENTIALS"];

pub(crate) type Warn = Arc<dyn Fn(&str) + Send + Sync>;

pub(crate) struct Recorder {
    pub(crate) journal: Journal,
    pub(crate) command: OnceLock<String>,
    /// Taken by the first failure.
    warn: Mutex<Option<Warn>>,
}

impl Recorder {
    /// One that hears of the token and the writes of each adapter that `locator` makes.
    pub(crate) fn attached_to(locator: &mut Locator) -> Arc<Self> {
        let (journal, (command, warn)) =
            (Journal::in_folder(top_folder(locator)), Default::default());
        for (name, value) in locator.environment.all() {
            if SECRET_NAMES.iter().any(|end| name.to_string_lossy().to_uppercase().ends_with(end)) {
                journal.hide(&value.to_string_lossy());
            }
        }
        let recorder = Arc::new(Self { journal, command, warn });
        let shared = Arc::clone(&recorder);
        locator.on_connect = Some(Box::new(move |repo, connection| {
            shared.journal.hide(connection.token.expose());
            let (recorder, repo) = (Arc::clone(&shared), repo.clone());
            connection.on_write = Some(Arc::new(move |write, failure| {
                recorder.add(Some(&repo), of_write(write, failure))
            }));
        }));
        recorder
    }

    /// A journal that cannot be written stops no work, and is warned of once.
    fn add(&self, repo: Option<&Repo>, entry: Entry) {
        let command = self.command.get().map_or("a program", String::as_str).to_owned();
        let repository = repo.map(Repo::to_string).unwrap_or_default();
        if let Err(error) =
            self.journal.record(Entry { at: SystemClock.now(), command, repository, ..entry })
            && let Some(warn) = self.warn.lock().unwrap_or_else(PoisonError::into_inner).take()
        {
            warn(&format!("the journal will lack some of this run: {error}"));
        }
    }

    pub(crate) fn warn_through(&self, warn: &Warn) {
        *self.warn.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::clone(warn));
    }
}

fn of_write(Write { number, head, what }: &Write, failure: Option<&str>) -> Entry {
    let (kind, detail) = match failure {
        None => (EntryKind::Write, what.clone()),
        Some(cause) => {
            (EntryKind::Refusal, format!("asked to {what}, the forge answered: {cause}"))
        }
    };
    Entry { number: *number, head_sha: head.clone(), kind, detail, ..Entry::default() }
}

/// An entry about one reading of a pull request.
pub(crate) fn about(facts: &PrFacts, kind: EntryKind, detail: impl Into<String>) -> Entry {
    let (number, head_sha, title) =
        (Some(facts.number), facts.head_sha.clone(), Some(facts.title.clone()));
    Entry { number, head_sha, title, kind, detail: detail.into(), ..Entry::default() }
}

/// An entry that says who must act next. It is a refusal if somebody must.
pub(crate) fn standing(group: StateGroup, detail: String) -> Entry {
    let is_refusal = matches!(group, StateGroup::NeedsPerson | StateGroup::NeedsWork);
    let kind = if is_refusal { EntryKind::Refusal } else { EntryKind::Step };
    Entry { group: Some(group), kind, detail, ..Entry::default() }
}

impl Client {
    pub(crate) fn record<'a>(&self, repo: impl Into<Option<&'a Repo>>, entry: Entry) {
        self.recorder.add(repo.into(), entry);
    }

    /// For `inspect_err`: records why a job that would have written could not be done.
    pub(crate) fn refusal<'a>(
        &'a self,
        repo: Option<&'a Repo>,
        number: Option<PrNumber>,
        dry_run: bool,
    ) -> impl Fn(&Error) + 'a {
        move |error| {
            if !dry_run && !error.is_usage() {
                let group =
                    (number.is_none() && !error.is_transient()).then_some(StateGroup::NeedsPerson);
                self.record(
                    repo,
                    Entry {
                        number,
                        group,
                        kind: EntryKind::Refusal,
                        detail: error.to_string(),
                        ..Entry::default()
                    },
                );
            }
        }
    }

    pub(crate) fn record_teardown(
        &self,
        repo: Option<&Repo>,
        number: Option<PrNumber>,
        report: &TeardownReport,
    ) {
        let removed = report.removed.iter().map(|it| {
            (
                EntryKind::Write,
                format!("remove the local {} {} at {}: {}", it.kind, it.name, it.commit, it.detail),
            )
        });
        let held = report.held.iter().map(|it| {
            (EntryKind::Refusal, format!("kept the local {} {}: {}", it.kind, it.name, it.detail))
        });
        let checkout = match &report.checkout {
            Checkout::Failed { detail } => {
                Some((EntryKind::Refusal, format!("the checkout was not fast-forwarded: {detail}")))
            }
            _ => None,
        };
        for (kind, detail) in removed.chain(held).chain(checkout).filter(|_| !report.dry_run) {
            self.record(repo, Entry { number, kind, detail, ..Entry::default() });
        }
    }
}
