//! How far a pull request has come.

use drover_classify::{Blocker, Code, StateGroup};
use drover_facts::{PrFacts, PrNumber, Sha};
use drover_forge::ForgeError;
use schemars::JsonSchema;
use serde::Serialize;

use crate::difference::Difference;
use crate::status::Status;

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
    /// Why nothing was written, if it is no longer what the caller approved.
    #[serde(skip)]
    pub changed: Option<Difference>,
    /// The facts as they were last read.
    #[serde(skip)]
    pub facts: Option<Box<PrFacts>>,
}

impl Landing {
    /// Where a pull request with these facts stands.
    pub fn of(facts: PrFacts, status: Status, detail: impl Into<String>) -> Self {
        let unread = Self::unread(facts.number, status, detail);
        Self {
            url: Some(facts.url.clone()),
            head_sha: facts.head_sha.clone(),
            merge_commit_sha: facts.merge_commit_sha.clone().filter(|_| status == Status::Merged),
            facts: Some(Box::new(facts)),
            ..unread
        }
    }

    /// The same for one that was not read.
    pub fn unread(number: PrNumber, status: Status, detail: impl Into<String>) -> Self {
        Self {
            number,
            url: None,
            head_sha: None,
            status,
            detail: detail.into(),
            blockers: Vec::new(),
            merge_commit_sha: None,
            notes: Vec::new(),
            changed: None,
            facts: None,
        }
    }

    /// Who must act.
    pub fn group(&self) -> StateGroup {
        let needs =
            self.blockers.iter().filter(|it| it.code != Code::Behind).map(|it| it.needs).min();
        match (self.status, needs.map(StateGroup::from)) {
            (Status::Merged, _) => StateGroup::Merged,
            (Status::Ready, _) => StateGroup::Ready,
            (Status::Waiting, None) if !self.blockers.is_empty() => StateGroup::Behind,
            _ if self.blockers.iter().any(|it| it.code == Code::Closed) => StateGroup::Closed,
            (Status::Red | Status::Conflict | Status::Blocked | Status::NoChecks, Some(group))
                if group != StateGroup::Waiting =>
            {
                group
            }
            (status, _) if status.may_move() => StateGroup::Waiting,
            (Status::Red | Status::Conflict, _) => StateGroup::NeedsWork,
            _ => StateGroup::NeedsPerson,
        }
    }

    /// Its detail and its notes, in one line.
    pub fn particulars(&self) -> String {
        Vec::from_iter([&self.detail].into_iter().chain(&self.notes).map(String::as_str)).join("; ")
    }

    pub(crate) fn failed(number: PrNumber, error: &ForgeError) -> Self {
        Self::unread(number, Status::after(error), error.to_string())
    }
}
