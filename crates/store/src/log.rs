//! A file of JSON lines that only grows, up to a bound.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use crate::error::{StoreError, io_error};
use crate::{Locked, Stamped, Versioned};

const PATIENCE: Duration = Duration::from_secs(10);

/// Two files that only their owner can read. When the newer is full, it replaces the older.
#[derive(Debug, Clone)]
pub struct Log {
    path: PathBuf,
    max_bytes: u64,
}

#[derive(Deserialize)]
struct Stamp {
    version: u64,
}

impl Log {
    /// A log at `path`, each of whose two files holds at most `max_bytes`.
    pub fn new(path: PathBuf, max_bytes: u64) -> Self {
        Self { path, max_bytes }
    }

    /// Adds one line.
    pub fn append<T: Versioned>(&self, content: &T) -> Result<(), StoreError> {
        let _lock = Locked::acquire(&self.path, PATIENCE)?;
        let append = || -> io::Result<()> {
            let mut line = serde_json::to_vec(&Stamped { version: T::VERSION, content })?;
            line.push(b'\n');
            if fs::metadata(&self.path)
                .is_ok_and(|it| it.len() + line.len() as u64 >= self.max_bytes)
            {
                fs::rename(&self.path, self.older())?;
            }
            let mut file = File::options()
                .create(true)
                .read(true)
                .append(true)
                .mode(0o600)
                .open(&self.path)?;
            // A line that a kill or a full disk cut short must not swallow this one.
            let (mut last, end) = ([b'\n'], file.metadata()?.len());
            file.read_at(&mut last, end.saturating_sub(1))?;
            if last != [b'\n'] {
                line.insert(0, b'\n');
            }
            file.write_all(&line)
        };
        append().map_err(io_error(&self.path))
    }

    /// The lines that are `wanted`, oldest first. One that is damaged is passed over.
    pub fn read<T: Versioned>(&self, wanted: impl Fn(&T) -> bool) -> Result<Vec<T>, StoreError> {
        let mut found = Vec::new();
        self.each_line(|line| found.extend(line.filter(&wanted)))?;
        Ok(found)
    }

    /// How many lines [`read`](Self::read) passes over.
    pub fn damaged_lines<T: Versioned>(&self) -> Result<usize, StoreError> {
        let mut count = 0;
        self.each_line(|line: Option<T>| count += usize::from(line.is_none()))?;
        Ok(count)
    }

    fn each_line<T: Versioned>(&self, mut take: impl FnMut(Option<T>)) -> Result<(), StoreError> {
        let unreadable = |source| StoreError::Unreadable { path: self.path.clone(), source };
        // Without the lock, as in a folder that may only be read, a turnover could repeat lines.
        let lock = self.path.exists().then(|| Locked::acquire(&self.path, PATIENCE).ok());
        let files = [self.older(), self.path.clone()].map(File::open);
        drop(lock);
        for file in files
            .into_iter()
            .filter(|it| !it.as_ref().is_err_and(|it| it.kind() == ErrorKind::NotFound))
        {
            for line in BufReader::new(file.map_err(unreadable)?).split(b'\n') {
                let line = line.map_err(unreadable)?;
                if serde_json::from_slice::<Stamp>(&line).is_ok_and(|it| it.version > T::VERSION) {
                    return Err(StoreError::TooNew(self.path.clone()));
                }
                take(serde_json::from_slice(&line).ok());
            }
        }
        Ok(())
    }

    fn older(&self) -> PathBuf {
        self.path.with_extension("1.jsonl")
    }
}
