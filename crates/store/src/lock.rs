//! The lock on a state file.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::error::{StoreError, io_error};

const POLL: Duration = Duration::from_millis(5);

/// Sole use of one path, until this is dropped or the process ends.
#[derive(Debug)]
pub struct Locked {
    path: PathBuf,
    lock: File,
}

impl Locked {
    /// Takes the lock, waiting at most `patience` for it. The file need not exist; its folder is
    /// created.
    pub fn acquire(path: impl Into<PathBuf>, patience: Duration) -> Result<Self, StoreError> {
        let path = path.into();
        let folder = folder_of(&path);
        fs::create_dir_all(folder).map_err(io_error(folder))?;

        // A lock on the file itself would be lost when a write renames another over it.
        let mut name = OsString::from(".");
        name.push(path.file_name().unwrap_or_default());
        name.push(".lock");
        let lock = File::options().create(true).append(true).open(folder.join(name));
        let lock = lock.map_err(io_error(&path))?;

        let locked = Self { path, lock };
        locked.take(patience).map(|()| locked)
    }

    /// Lets go for long enough that a process that is waiting gets its turn, and takes it again.
    pub fn give_way(&self, patience: Duration) -> Result<(), StoreError> {
        self.lock.unlock().map_err(io_error(&self.path))?;
        std::thread::sleep(POLL * 4);
        self.take(patience)
    }

    fn take(&self, patience: Duration) -> Result<(), StoreError> {
        let started = Instant::now();
        loop {
            match self.lock.try_lock() {
                Ok(()) => return Ok(()),
                Err(TryLockError::Error(error)) => return Err(io_error(&self.path)(error)),
                Err(TryLockError::WouldBlock) if started.elapsed() >= patience => {
                    return Err(StoreError::Busy(self.path.clone()));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(POLL),
            }
        }
    }

    /// The file that is locked.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
