//! A changed file and a permission, which both forges spell alike.

use serde::Deserialize;

use crate::FileChange;

#[derive(Deserialize)]
pub(crate) struct WireFile {
    pub(crate) filename: String,
    previous_filename: Option<String>,
    additions: u64,
    deletions: u64,
}

impl From<WireFile> for FileChange {
    fn from(file: WireFile) -> Self {
        Self {
            path: file.filename,
            previous_path: file.previous_filename.filter(|path| !path.is_empty()),
            additions: file.additions,
            deletions: file.deletions,
        }
    }
}

#[derive(Deserialize)]
pub(crate) struct WirePermission {
    permission: String,
}

impl WirePermission {
    /// GitHub reports `maintain` as `write`, and `triage` as `read`.
    pub(crate) fn may_write(self) -> bool {
        matches!(self.permission.as_str(), "write" | "admin" | "owner")
    }
}
