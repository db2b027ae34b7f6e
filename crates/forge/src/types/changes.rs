//! How large a change is.

use drover_facts::Sha;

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
    /// The lines that it gains; `None` where the forge withholds them, as for a very large change.
    pub added: Option<String>,
}

impl FileChange {
    /// Its path, and the one that it had before.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path.as_str()).chain(self.previous_path.as_deref())
    }
}
