//! One reason why a pull request may not merge.

use chrono::TimeDelta;
use drover_facts::{Section, Time};
use schemars::JsonSchema;
use serde::Serialize;

use crate::wording::{counted, displays_as};

/// One reason why a pull request may not merge.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Blocker {
    /// What kind of reason it is.
    pub code: Code,
    /// Who can clear it.
    pub needs: Needs,
    /// The particulars, which may quote the forge's untrusted text.
    pub detail: String,
    /// Where to look.
    pub url: Option<String>,
    #[serde(skip)]
    pub(super) remedy: String,
    /// Whether the cause lies outside the pull request.
    #[serde(skip)]
    pub(super) is_external: bool,
}

displays_as! {
    /// Who can clear a blocker. Earlier ones outrank later ones.
    Needs {
        /// Whoever writes the code, person or agent.
        Work = "work",
        /// A person, with a decision or a permission.
        Person = "person",
        /// Nobody: time will.
        Wait = "wait",
    }
}

displays_as! {
    /// The kinds of blocker, in the order in which they are best dealt with.
    Code {
        /// It was closed without a merge.
        Closed = "closed",
        /// The head is not the one expected, or not the tip of its branch.
        HeadMoved = "head-moved",
        /// It conflicts with its base.
        Conflicts = "conflicts",
        /// A check failed.
        ChecksFailed = "checks-failed",
        /// A reviewer asks for changes.
        ChangesRequested = "changes-requested",
        /// A thread is open.
        ThreadsUnresolved = "threads-unresolved",
        /// A review bot's finding that has no thread has not been answered.
        FindingsUnanswered = "findings-unanswered",
        /// It trails its base.
        Behind = "behind",
        /// It is a draft.
        Draft = "draft",
        /// A check cannot run until someone pays or approves.
        ChecksBlocked = "checks-blocked",
        /// The caller has a review of it that is not yet sent.
        PendingReview = "pending-review",
        /// The forge refuses, and nothing else explains why.
        Protection = "protection",
        /// It stands on another pull request.
        Stack = "stack",
        /// A check has not finished.
        ChecksPending = "checks-pending",
        /// There are no checks, or a required one has not reported.
        ChecksMissing = "checks-missing",
        /// The checks could not be read, or one has no usable result.
        ChecksUnknown = "checks-unknown",
        /// The forge has not said whether it can merge.
        MergeabilityUnknown = "mergeability-unknown",
        /// A requested or configured reviewer has not finished.
        ReviewerPending = "reviewer-pending",
        /// An approval is still needed.
        ReviewRequired = "review-required",
        /// Reviews, comments or the policy could not be read.
        Incomplete = "incomplete",
    }
}

impl Blocker {
    pub(super) fn work(code: Code, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        let (detail, remedy) = (detail.into(), remedy.into());
        Self { code, needs: Needs::Work, detail, url: None, remedy, is_external: false }
    }

    pub(super) fn person(code: Code, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { needs: Needs::Person, ..Self::work(code, detail, remedy) }
    }

    pub(super) fn wait(code: Code, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { needs: Needs::Wait, ..Self::work(code, detail, remedy) }
    }

    /// The blocker for a gap in `section`, if it has one. Waiting does not cure a refusal.
    pub(super) fn unread<T>(code: Code, what: &str, section: &Section<T>) -> Option<Self> {
        let detail = format!("{what} could not be read: {}", section.gap()?);
        Some(match section.is_refused() {
            true => Self::person(code, detail, format!("Mend what keeps {what} from being read")),
            false => Self::wait(code, detail, "Ask again"),
        })
    }

    pub(super) fn at(self, url: Option<&String>) -> Self {
        Self { url: url.cloned(), ..self }
    }

    pub(super) fn external(self) -> Self {
        Self { is_external: true, ..self }
    }

    /// Hands a wait to a person once nothing has moved for longer than `grace`.
    pub(super) fn overdue_after(
        self,
        grace: TimeDelta,
        since: Option<Time>,
        now: Time,
        remedy: &str,
    ) -> Self {
        match since.map(|since| now - since).filter(|waited| *waited > grace) {
            Some(waited) => {
                let days = counted(waited.num_days().unsigned_abs() as usize, "day");
                let detail = format!("{}; nothing has moved for {days}", self.detail);
                Self { needs: Needs::Person, detail, remedy: remedy.to_owned(), ..self }
            }
            None => self,
        }
    }
}
