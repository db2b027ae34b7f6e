//! One writer at a time for each base branch.

use std::path::PathBuf;
use std::time::Duration;

use drover_store::{Locked, StoreError};
use sha2::{Digest, Sha256};

const PATIENCE: Duration = Duration::from_secs(25);

/// The locks of one repository's bases. Gitea squashes one pull request as many times as it is
/// asked at once, so the forge cannot be left to order the writers.
#[derive(Debug, Clone, Default)]
pub struct Lanes {
    folders: Vec<PathBuf>,
}

impl Lanes {
    /// Lanes that exclude every process that shares any of these folders. Give them in the same
    /// order everywhere.
    pub fn in_folders(folders: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { folders: folders.into_iter().collect() }
    }

    pub(crate) fn enter(&self, base: &str) -> Result<Vec<Locked>, StoreError> {
        let name = format!("{:.16x}", Sha256::digest(base));
        self.folders.iter().map(|folder| Locked::acquire(folder.join(&name), PATIENCE)).collect()
    }
}
