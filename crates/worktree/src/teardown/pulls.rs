//! What a teardown asks of the forge.

/// Why the forge gave no answer. The work that was asked about stays.
pub type Unanswered = Box<dyn std::error::Error + Send + Sync>;

/// The questions that only a forge can answer.
pub trait Pulls {
    /// The merged pull requests that came from `branch`, or that may hold the commit `tip`.
    fn merged(&self, branch: Option<&str>, tip: &str) -> Result<Vec<Merged>, Unanswered>;

    /// Whether an open pull request merges into `branch`.
    fn is_open_base(&self, branch: &str) -> Result<bool, Unanswered>;

    /// Whether `branch` outlives its pull requests, as `develop` does. In doubt, it does.
    fn is_lasting(&self, branch: &str) -> bool;
}

/// A merged pull request.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Merged {
    /// Its number.
    pub number: u32,
    /// The full id of the head that was merged.
    pub head: String,
    /// The branch that it was merged into.
    pub base: String,
    /// Whether that branch is known to be a lasting one, and not the head of another pull request.
    /// The default branch always is.
    pub base_lasts: bool,
    /// The commit that merged it. Where the base does not last, this has to land in its turn.
    pub merge_commit: Option<String>,
}
