//! Writes the journal. Every write to a forge passes through here, whichever job makes it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use drover_facts::{Clock, SystemClock};
use drover_forge::Write;
use drover_journal::{Entry, EntryKind, Journal};
use drover_locate::{Locator, Repo};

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
    pub(crate) fn add(&self, repo: Option<&Repo>, entry: Entry) {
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

/// `.sdlc/` itself, which may not exist yet.
pub(crate) fn top_folder(locator: &Locator) -> PathBuf {
    let root = locator.environment.path("PR_CHECK_PROJECT_ROOT");
    root.as_deref().unwrap_or(locator.main_root()).join(".sdlc")
}
