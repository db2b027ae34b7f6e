//! Why a checkout could not be read.

use std::io;
use std::path::{Path, PathBuf};

/// Why a checkout could not be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A folder is missing or closed to us.
    #[error("cannot open {path}")]
    Folder {
        /// The folder.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// There is a repository, but it is damaged or git refuses it.
    #[error("cannot read the git repository at {path}: {reason}")]
    Unreadable {
        /// Where the repository was looked for.
        path: PathBuf,
        /// Git's own words, on one line.
        reason: String,
    },
}

impl Error {
    pub(crate) fn unreadable(path: &Path, reason: &str) -> Self {
        Self::Unreadable {
            path: path.to_owned(),
            reason: reason.split_whitespace().collect::<Vec<_>>().join(" "),
        }
    }
}
