//! How large a change is, and who may accept it.

use drover_facts::{PrNumber, Sha};

use crate::ForgeError;

/// Reads what merging without a person depends on.
pub trait ReadChanges {
    /// The pull request's own counts, and the commits that they are about.
    fn change_totals(&self, number: PrNumber) -> Result<ChangeTotals, ForgeError>;

    /// Every file that it changes, with its lines.
    fn file_changes(&self, number: PrNumber) -> Result<Vec<FileChange>, ForgeError>;

    /// Whether an account may push to the repository.
    fn may_write(&self, login: &str) -> Result<bool, ForgeError>;
}

/// What a pull request says of its own size.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ChangeTotals {
    /// The head that the forge's diff is of, which can trail a push.
    pub head: Sha,
    /// The branch that it merges into.
    pub base_ref: String,
    /// The commit of that branch that the forge has on record for it. It is not the live tip.
    pub base_commit: Sha,
    /// How many files it changes.
    pub files: u64,
    /// How many lines it adds and removes, together.
    pub lines: u64,
    /// How many commits it has.
    pub commits: u64,
}

/// One changed file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FileChange {
    /// Its path.
    pub path: String,
    /// Its path before a rename.
    pub previous_path: Option<String>,
    /// Lines added.
    pub additions: u64,
    /// Lines removed.
    pub deletions: u64,
}

impl FileChange {
    /// Its path, and the one that it had before.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path.as_str()).chain(self.previous_path.as_deref())
    }
}
