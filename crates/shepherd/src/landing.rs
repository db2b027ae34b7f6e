//! How far a pull request has come.

use drover_classify::Blocker;
use drover_facts::{PrFacts, PrNumber, Sha};
use drover_forge::ForgeError;
use schemars::JsonSchema;
use serde::Serialize;

/// Where one pull request stands after a step.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Landing {
    /// Its number.
    pub number: PrNumber,
    /// Its page.
    pub url: Option<String>,
    /// Its head when it was last read.
    pub head_sha: Option<Sha>,
    /// How far it has come.
    pub status: Status,
    /// The particulars, which may quote the forge's untrusted text.
    pub detail: String,
    /// What holds it, where that is readiness.
    pub blockers: Vec<Blocker>,
    /// The commit that merged it.
    pub merge_commit_sha: Option<Sha>,
    /// What became of its branch and of the pull requests that stood on it.
    pub notes: Vec<String>,
    /// The facts as they were last read.
    #[serde(skip)]
    pub facts: Option<Box<PrFacts>>,
}

/// How far a pull request has come. Later ones are graver.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(into = "&str")]
#[schemars(!into, rename_all = "kebab-case")]
pub enum Status {
    /// It is merged.
    Merged,
    /// It would have been merged or enqueued, but this is a dry run.
    Ready,
    /// It has just entered the merge queue.
    Enqueued,
    /// It was already in the merge queue.
    Queued,
    /// Its branch has just been updated, and its checks must run again.
    Updated,
    /// Time may cure what holds it.
    Waiting,
    /// It has no checks, and should have.
    NoChecks,
    /// A lower layer of its stack is open.
    LowerOpen,
    /// Checks failed or are blocked, on its head or in the queue.
    Red,
    /// It conflicts with its base.
    Conflict,
    /// Its stack needs a person.
    StackStuck,
    /// Its head is not the one expected.
    UnexpectedHead,
    /// Something else holds it that waiting will not cure.
    Held,
    /// It could not be read or judged.
    Error,
}

impl Status {
    /// Whether another step could change it with nobody doing anything.
    pub fn may_move(self) -> bool {
        (Self::Enqueued..=Self::LowerOpen).contains(&self)
    }

    /// The status for a failed request.
    pub(crate) fn after(error: &ForgeError) -> Self {
        match error {
            _ if error.is_transient() => Self::Waiting,
            ForgeError::Forbidden(_) | ForgeError::Unsupported(_) => Self::Held,
            _ => Self::Error,
        }
    }
}

impl From<Status> for &'static str {
    fn from(status: Status) -> Self {
        match status {
            Status::Merged => "merged",
            Status::Ready => "ready",
            Status::Enqueued => "enqueued",
            Status::Queued => "queued",
            Status::Updated => "updated",
            Status::Waiting => "waiting",
            Status::NoChecks => "no-checks",
            Status::LowerOpen => "lower-open",
            Status::Red => "red",
            Status::Conflict => "conflict",
            Status::StackStuck => "stack-stuck",
            Status::UnexpectedHead => "unexpected-head",
            Status::Held => "held",
            Status::Error => "error",
        }
    }
}

impl Landing {
    pub(crate) fn of(facts: PrFacts, status: Status, detail: impl Into<String>) -> Self {
        let unread = Self::unread(facts.number, status, detail);
        Self {
            url: Some(facts.url.clone()),
            head_sha: facts.head_sha.clone(),
            merge_commit_sha: facts.merge_commit_sha.clone().filter(|_| status == Status::Merged),
            facts: Some(Box::new(facts)),
            ..unread
        }
    }

    pub(crate) fn unread(number: PrNumber, status: Status, detail: impl Into<String>) -> Self {
        Self {
            number,
            url: None,
            head_sha: None,
            status,
            detail: detail.into(),
            blockers: Vec::new(),
            merge_commit_sha: None,
            notes: Vec::new(),
            facts: None,
        }
    }

    pub(crate) fn failed(number: PrNumber, error: &ForgeError) -> Self {
        Self::unread(number, Status::after(error), error.to_string())
    }
}
