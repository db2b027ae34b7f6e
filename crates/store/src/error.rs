//! Why a state file cannot be used.

use std::io;
use std::path::{Path, PathBuf};

/// A state file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The file system refused.
    #[error("cannot write {}: {source}; check the folder's permissions and free space", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// The file system refused to give it.
    #[error("cannot read {}: {source}; check its permissions, or move it away", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// Another process held the lock for as long as we could wait.
    #[error("another process is using {}; try again when it has finished", .0.display())]
    Busy(PathBuf),
    /// The file is from a later release.
    #[error("{} was written by a later version of Drover; upgrade to use it", .0.display())]
    TooNew(PathBuf),
    /// The file is larger than any state that Drover keeps.
    #[error("{} is larger than the limit of 16 MiB; delete it to start afresh", .0.display())]
    TooLarge(PathBuf),
}

pub(crate) fn io_error(path: &Path) -> impl Fn(io::Error) -> StoreError {
    move |source| StoreError::Io { path: path.to_owned(), source }
}
