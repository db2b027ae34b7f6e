//! The cursor on disk.

use std::path::Path;
use std::time::{Duration, Instant};

use drover_facts::PrNumber;
use drover_store::{Locked, StoreError, Stored, Versioned};

use crate::Cursor;

/// Longer than any one holder needs, since a post and its retries end within 30 seconds.
const PATIENCE: Duration = Duration::from_secs(90);

/// How long a run of posts keeps the cursor before it lets others at it.
const STINT: Duration = Duration::from_secs(1);

impl Versioned for Cursor {
    const VERSION: u64 = 1;
    const KEEPS_LATER_KEYS: bool = true;
}

/// One pull request's cursor, locked for as long as this lives.
///
/// Hold it across a post, so that nobody can read the comment before it is recorded as ours.
#[derive(Debug)]
pub struct CursorFile {
    /// The cursor. Changes last once they are [saved](Self::save).
    pub cursor: Cursor,
    file: Locked,
    damage: Option<String>,
    taken_at: Instant,
}

impl CursorFile {
    /// Locks and reads `<folder>/<number>.json`. A missing or malformed file is an empty cursor.
    pub fn open(folder: &Path, number: PrNumber) -> Result<Self, StoreError> {
        let file = Locked::acquire(folder.join(format!("{number}.json")), PATIENCE)?;
        let (cursor, damage) = match file.read()? {
            Stored::Found(cursor) => (cursor, None),
            Stored::Missing => (Cursor::default(), None),
            Stored::Damaged(reason) => {
                let path = file.path().display();
                let warning = format!("{path} is malformed ({reason}); starting a new cursor");
                (Cursor::default(), Some(warning))
            }
        };
        Ok(Self { cursor, file, damage, taken_at: Instant::now() })
    }

    /// Keeps every other long run of posts off a pull request, since each [gives way](Self::give_way).
    pub fn reserve(folder: &Path, number: PrNumber) -> Result<Locked, StoreError> {
        Locked::acquire(folder.join(format!("{number}.posts")), PATIENCE)
    }

    /// Between two posts, with nothing unsaved: lets in a process that waits, and takes in its changes.
    pub fn give_way(&mut self) -> Result<(), StoreError> {
        if self.taken_at.elapsed() > STINT {
            self.file.give_way(PATIENCE)?;
            self.taken_at = Instant::now();
            if let Stored::Found(cursor) = self.file.read()? {
                self.cursor = cursor;
            }
        }
        Ok(())
    }

    /// The warning to show if the file was malformed.
    pub fn damage(&self) -> Option<&str> {
        self.damage.as_deref()
    }

    /// Writes the cursor.
    pub fn save(&self) -> Result<(), StoreError> {
        self.file.write(&self.cursor)
    }
}
