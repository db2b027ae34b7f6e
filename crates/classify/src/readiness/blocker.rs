//! One reason why a pull request may not merge.

use chrono::TimeDelta;
use drover_facts::{Section, Time, counted};
use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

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
    /// What clears it with nobody's attention, if anything does.
    #[serde(skip)]
    pub(super) cure: Option<Cure>,
    /// Whether accepting a head with no checks would clear it.
    #[serde(skip)]
    pub(super) is_for_lack_of_ci: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cure {
    /// Taking in the base, or moving to the right one.
    Update,
    /// CI, a review agent or the forge finishing what it is doing.
    Machine,
}

/// Who can clear a blocker. Earlier ones outrank later ones.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Needs {
    /// Whoever writes the code, person or agent.
    Work,
    /// A person, with a decision or a permission.
    Person,
    /// Nobody: time will.
    Wait,
}

/// The kinds of blocker, in the order in which they are best dealt with.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Code {
    /// Person: it was closed without a merge.
    Closed,
    /// Wait: the head is not the expected commit, or the forge has not noticed a push.
    HeadMoved,
    /// Work: it conflicts with its base.
    Conflicts,
    /// Work: a check failed.
    ChecksFailed,
    /// Work: the forge or, failing that, a reviewer's last verdict asks for changes. An outsider's request
    /// needs a person.
    ChangesRequested,
    /// Work: a thread is open, outdated or not. An answered one, or an outsider's, needs a person.
    ThreadsUnresolved,
    /// Work: a review bot's finding has no thread and no answer.
    FindingsUnanswered,
    /// Work: it trails a base with no merge queue, or its runs tested a base that has been changed or mended.
    /// It waits while the base is red.
    Behind,
    /// Person: a label, its title or a person says not to merge it, or the label that was its authority has
    /// lapsed.
    Held,
    /// Person: it is a draft.
    Draft,
    /// Person: a check awaits payment or approval.
    ChecksBlocked,
    /// Person: the token's owner has an unsent review.
    PendingReview,
    /// Person: the token may not merge, or the forge refuses and nothing else explains why.
    Protection,
    /// Wait: it stands on an unmerged pull request. A closed one needs a person.
    Stack,
    /// Wait: its description names a pull request that must merge first. A closed or missing one needs a
    /// person.
    DependsOn,
    /// Wait: it fails a check that its base fails too, going by the base's last ten commits.
    BaseRed,
    /// Wait: a check has not finished.
    ChecksPending,
    /// Wait: a required check has not reported, or no job has really run and passed.
    ChecksMissing,
    /// Wait: checks or rules are unread, or a result is unusable.
    ChecksUnknown,
    /// Wait: the forge has not worked it out, or says `BLOCKED` within two minutes of the last check.
    MergeabilityUnknown,
    /// Wait: a reviewer has not finished. One that was dropped needs a person.
    ReviewerPending,
    /// Wait: an approval is needed. One stops counting when its author is asked again.
    ReviewRequired,
    /// Wait: reviews, comments, labels, the timeline or the policy are unread. A refused token or an invalid
    /// policy needs a person.
    Incomplete,
}

impl Blocker {
    pub(super) fn work(code: Code, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        let (detail, remedy) = (detail.into(), remedy.into());
        Self {
            code,
            needs: Needs::Work,
            detail,
            url: None,
            remedy,
            is_external: false,
            cure: None,
            is_for_lack_of_ci: false,
        }
    }

    pub(super) fn person(code: Code, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { needs: Needs::Person, ..Self::work(code, detail, remedy) }
    }

    /// A wait for a machine.
    pub(super) fn wait(code: Code, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { needs: Needs::Wait, cure: Some(Cure::Machine), ..Self::work(code, detail, remedy) }
    }

    /// A wait for a person, or for another pull request.
    pub(super) fn wait_for_others(
        code: Code,
        detail: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self::wait(code, detail, remedy).for_others()
    }

    pub(super) fn for_others(self) -> Self {
        Self { cure: None, ..self }
    }

    pub(super) fn cured_by_update(self) -> Self {
        Self { cure: Some(Cure::Update), ..self }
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
                let days = counted(waited.num_days().unsigned_abs(), "day");
                let detail = format!("{}; nothing has moved for {days}", self.detail);
                let cure = self.cure.filter(|cure| *cure == Cure::Update);
                Self { needs: Needs::Person, detail, remedy: remedy.to_owned(), cure, ..self }
            }
            None => self,
        }
    }
}
