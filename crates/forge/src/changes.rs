//! A changed file and a permission, which both forges spell alike.

use serde::Deserialize;

use crate::FileChange;
use crate::reviews::added_lines;

#[derive(Deserialize)]
pub(crate) struct WireFile {
    pub(crate) filename: String,
    previous_filename: Option<String>,
    additions: u64,
    deletions: u64,
    /// Only GitHub gives it here.
    patch: Option<String>,
}

impl From<WireFile> for FileChange {
    fn from(file: WireFile) -> Self {
        Self {
            added: file
                .patch
                .as_deref()
                .map(added_lines)
                .or((file.additions == 0).then(String::new)),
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
