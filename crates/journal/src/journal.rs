//! The journal on disk.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use drover_store::{Log, StoreError, create_ignored_folder};

use crate::entry::Entry;

const ENTRY_BYTES: u64 = 8 << 20;
/// Transcripts have files of their own, so that a talkative fixer cannot push the night's merges out.
const TRANSCRIPT_BYTES: u64 = 32 << 20;
const LONGEST_DETAIL: usize = 4 << 10;
const LONGEST_TRANSCRIPT: usize = 256 << 10;

/// The journal of one folder. Many processes may write to it at once.
pub struct Journal {
    folder: PathBuf,
    entries: Log,
    transcripts: Log,
    secrets: Mutex<Vec<String>>,
}

impl Journal {
    /// Nothing is made until something is recorded.
    pub fn in_folder(folder: PathBuf) -> Self {
        let entries = Log::new(folder.join("journal.jsonl"), ENTRY_BYTES);
        let transcripts = Log::new(folder.join("transcripts.jsonl"), TRANSCRIPT_BYTES);
        Self { folder, entries, transcripts, secrets: Mutex::default() }
    }

    /// Keeps this text out of every later entry.
    pub fn hide(&self, secret: &str) {
        let mut secrets = self.secrets();
        if secrets.iter().all(|known| known != secret) {
            secrets.push(secret.to_owned());
        }
    }

    /// All that it has been told to hide.
    pub fn hidden(&self) -> Vec<String> {
        self.secrets().clone()
    }

    /// Adds an entry.
    pub fn record(&self, mut entry: Entry) -> Result<(), StoreError> {
        // Secrets go first, since half of one would not be known.
        let redacted = |text: &str| drover_exec::redacted(text, &self.secrets());
        entry.detail = redacted(&entry.detail);
        entry.detail.truncate(entry.detail.floor_char_boundary(LONGEST_DETAIL));
        entry.title = entry.title.as_deref().map(redacted);
        let transcript = entry.transcript.take().map(|text| end_of(&redacted(&text)));
        create_ignored_folder(&self.folder)?;
        self.entries.append(&entry)?;
        match transcript {
            Some(_) => self.transcripts.append(&Entry { transcript, ..entry }),
            None => Ok(()),
        }
    }

    /// The entries that are `wanted`, oldest first, without their transcripts.
    pub fn entries(&self, wanted: impl Fn(&Entry) -> bool) -> Result<Vec<Entry>, StoreError> {
        self.entries.read(wanted)
    }

    /// How many lines are passed over, because they are no entries.
    pub fn damaged_lines(&self) -> Result<usize, StoreError> {
        self.entries.damaged_lines::<Entry>()
    }

    /// The `wanted` entries, with the transcripts that are still kept.
    pub fn story(&self, wanted: impl Fn(&Entry) -> bool) -> Result<Vec<Entry>, StoreError> {
        let mut entries = self.entries(&wanted)?;
        for round in self.transcripts.read(&wanted)? {
            let is_same = |it: &&mut Entry| {
                (it.at, it.number, it.kind) == (round.at, round.number, round.kind)
            };
            entries
                .iter_mut()
                .find(is_same)
                .into_iter()
                .for_each(|it| it.transcript.clone_from(&round.transcript));
        }
        Ok(entries)
    }

    fn secrets(&self) -> MutexGuard<'_, Vec<String>> {
        self.secrets.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn end_of(text: &str) -> String {
    match text.ceil_char_boundary(text.len().saturating_sub(LONGEST_TRANSCRIPT)) {
        0 => text.to_owned(),
        cut => format!("[the first {cut} bytes were not kept]\n{}", &text[cut..]),
    }
}
