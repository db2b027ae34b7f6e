//! What a teardown did, or would do.

use drover_exec::GitError;
use schemars::JsonSchema;
use serde::Serialize;

/// The outcome of a teardown. Its `Display` is the text for people.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct TeardownReport {
    /// Whether this is only a plan.
    pub dry_run: bool,
    /// What went.
    pub removed: Vec<Removed>,
    /// What stays, and why.
    pub held: Vec<Held>,
    /// What became of the main checkout.
    pub checkout: Checkout,
    /// How many stashes there are. They are never touched.
    pub stashes: usize,
    /// Anything else worth knowing.
    pub notes: Vec<String>,
}

impl TeardownReport {
    /// This teardown and a later one, as one report.
    #[must_use]
    pub fn followed_by(mut self, later: Self) -> Self {
        self.removed.extend(later.removed);
        self.held.retain(|held| !later.held.contains(held));
        self.held.extend(later.held);
        self.notes.retain(|note| !later.notes.contains(note));
        self.notes.extend(later.notes);
        Self { checkout: later.checkout, stashes: later.stashes, ..self }
    }
}

/// What sort of thing was removed or held.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    /// A linked worktree.
    Worktree,
    /// A local branch.
    Branch,
}

/// Something that was removed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Removed {
    /// What it was.
    pub kind: Kind,
    /// Its path or name.
    pub name: String,
    /// The commit that restores it, with any uncommitted changes that were forced away.
    pub commit: String,
    /// Why it could go.
    pub detail: String,
}

/// Something that stays.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Held {
    /// What it is.
    pub kind: Kind,
    /// Its path or name.
    pub name: String,
    /// Why, for programs.
    pub reason: Reason,
    /// Why, for people.
    pub detail: String,
}

/// Why something stays.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Reason {
    /// It has changed or untracked files. `--force` passes this.
    Dirty,
    /// It holds an ignored file that no build made, such as `.env`. `--force` passes this.
    IgnoredFiles,
    /// Somebody locked it. `--force` passes this.
    Locked,
    /// A merge, rebase or the like is under way. `--force` passes this.
    MidOperation,
    /// A submodule or clone inside it has uncommitted files, a stash or unpushed commits.
    NestedWork,
    /// Its tip is on no remote. `--force` passes this.
    Unpushed,
    /// Its tip has not landed. `--force` passes this.
    NotLanded,
    /// A swept worktree has no commits of its own, or is detached at a commit of no merged pull request.
    NotStarted,
    /// It is the default branch.
    DefaultBranch,
    /// It outlives its pull requests, as `develop` does.
    Lasting,
    /// An open pull request merges into it.
    OpenBase,
    /// A worktree that stays has it checked out.
    CheckedOut,
    /// It is the main checkout, holds another worktree, or is in use by a process that the caller may see.
    InUse,
    /// The path is not a worktree of this repository.
    NotAWorktree,
    /// Git or the forge could not be asked.
    Unknown,
    /// It changed after the survey, or git refused to remove it.
    Refused,
}

/// What became of the main checkout.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
pub enum Checkout {
    /// It is on the default branch, with everything that the remote has.
    Reconciled {
        /// The default branch.
        branch: String,
        /// Its commit.
        commit: String,
        /// The untracked files that gave way to identical tracked ones.
        replaced: Vec<String>,
    },
    /// It is busy, and was left as it was.
    Held {
        /// Why.
        detail: String,
    },
    /// It could not be fast-forwarded.
    Failed {
        /// Why.
        detail: String,
    },
}

impl Default for Checkout {
    fn default() -> Self {
        Self::Held { detail: "it was not looked at".into() }
    }
}

/// A reason to keep something, before it is known by name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Keep(pub(super) Reason, pub(super) String);

impl Keep {
    pub(super) fn new(reason: Reason, detail: impl ToString) -> Self {
        Self(reason, detail.to_string())
    }

    pub(super) fn unknown(detail: impl ToString) -> Self {
        Self::new(Reason::Unknown, detail)
    }

    pub(super) fn on(self, kind: Kind, name: impl ToString) -> Held {
        Held { kind, name: name.to_string(), reason: self.0, detail: self.1 }
    }
}

impl From<GitError> for Keep {
    fn from(error: GitError) -> Self {
        Self::unknown(error)
    }
}
