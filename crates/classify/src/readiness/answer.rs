//! The answer, and the proof that goes with it.

use drover_facts::{PrFacts, PrNumber, PrState, Sha, Time};
use drover_review::{ReviewerState, ReviewerStatus};
use schemars::JsonSchema;
use serde::Serialize;

use super::blocker::{Blocker, Code, Cure, Needs};
use super::state::{FinalState, StateGroup};
use crate::checks::JudgedCheck;

/// The answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Readiness {
    /// The pull request's number.
    pub number: PrNumber,
    /// Its repository, as `owner/name`.
    pub repository: String,
    /// Its page.
    pub url: String,
    /// Its title, which is untrusted.
    pub title: String,
    /// Who opened it.
    pub author: Option<String>,
    /// When.
    pub created_at: Option<Time>,
    /// The branch that it merges into.
    pub base_ref: String,
    /// The open pull request just beneath it in a stack.
    pub stacked_on: Option<PrNumber>,
    /// The commit that was judged.
    pub head_sha: Option<Sha>,
    /// Whether it is open and nothing blocks it.
    pub ready: bool,
    /// Where it stands, in one word.
    pub state: FinalState,
    /// Who must act.
    pub group: StateGroup,
    /// Every reason why it may not merge, gravest first.
    pub blockers: Vec<Blocker>,
    /// The smallest step that moves it on.
    pub next: String,
    /// What a person must do, or `none`.
    pub action_needed: String,
    /// What was accepted without being the best evidence.
    pub notes: Vec<String>,
    /// The checks that stand, gravest first.
    pub checks: Vec<JudgedCheck>,
    /// Each reviewer that is awaited or has shown itself.
    pub reviewers: Vec<ReviewerStatus>,
    #[serde(skip)]
    proof: Option<Ready>,
}

/// Proof that one head of one pull request was judged ready. Only [`assess`](crate::assess) can make it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ready {
    number: PrNumber,
    head: Sha,
}

impl Readiness {
    /// The answer for a pull request that could not be judged. `facts` holds what little is known,
    /// and `is_transient` says whether trying again could help.
    pub fn unreadable(facts: &PrFacts, cause: &str, is_transient: bool) -> Self {
        let blocker = match is_transient {
            true => Blocker::wait(Code::Incomplete, cause, "Ask again"),
            false => Blocker::person(Code::Incomplete, cause, "Mend what keeps it from being read"),
        };
        Self::of(facts, &facts.url, vec![blocker])
    }

    /// The proof that merging takes, if it is ready.
    pub fn proof(&self) -> Option<&Ready> {
        self.proof.as_ref()
    }

    /// Who must act next; `None` when it is ready or merged.
    pub fn needs(&self) -> Option<Needs> {
        self.blockers.iter().map(|blocker| blocker.needs).min()
    }

    /// Whether a blocker has this code.
    pub fn has(&self, code: Code) -> bool {
        self.blockers.iter().any(|blocker| blocker.code == code)
    }

    /// The reviewers that it goes on without. While there are any, only a person may merge it.
    pub fn dropped_reviewers(&self) -> impl Iterator<Item = &ReviewerStatus> {
        self.reviewers.iter().filter(|reviewer| reviewer.state == ReviewerState::Dropped)
    }

    /// Whether it is open, and at most an update or a retarget stands between it and ready.
    ///
    /// This is no proof: the checks must pass again afterwards.
    pub fn is_ready_once_updated(&self) -> bool {
        self.ready || self.is_held_only_by(Cure::Update)
    }

    /// Whether it is up to date and only machines hold it, so that it is about to merge. One that
    /// awaits a person or another pull request is not.
    pub fn is_being_tested(&self) -> bool {
        self.is_held_only_by(Cure::Machine)
    }

    /// Whether a machine has yet to finish something, whatever else holds it.
    pub fn waits_for_machines(&self) -> bool {
        self.blockers.iter().any(|blocker| blocker.cure == Some(Cure::Machine))
    }

    /// Whether CI is expected and no job has really run, whatever else has reported.
    pub fn lacks_ci(&self) -> bool {
        self.blockers.iter().any(|blocker| blocker.is_for_lack_of_ci)
    }

    /// The same findings under the caller's own conclusion, for a report. It carries no proof.
    #[must_use]
    pub fn concluded(
        self,
        state: FinalState,
        needs: Option<Needs>,
        next: String,
        action_needed: String,
    ) -> Self {
        let group = StateGroup::of(state, needs, &self.blockers);
        Self { state, group, next, action_needed, proof: None, ..self }
    }

    fn is_held_only_by(&self, cure: Cure) -> bool {
        !self.blockers.is_empty() && self.blockers.iter().all(|it| it.cure == Some(cure))
    }

    pub(super) fn of(facts: &PrFacts, name: &str, mut blockers: Vec<Blocker>) -> Self {
        blockers.sort_by_key(|blocker| (blocker.needs, blocker.code));
        let ready = facts.state == PrState::Open && blockers.is_empty();
        let next = match (blockers.first(), &facts.queue_entry) {
            (Some(gravest), _) => gravest.remedy.clone(),
            (None, _) if !ready => "Nothing; pr-teardown removes what is left locally".to_owned(),
            (None, Some(_)) => "Wait for the merge queue".to_owned(),
            (None, None) => format!("Merge it with pr-merge {name}"),
        };
        let for_a_person = blockers.iter().filter(|blocker| blocker.needs == Needs::Person);
        let actions: Vec<_> = for_a_person.map(|blocker| blocker.remedy.as_str()).collect();
        let proof = facts.head_sha.clone().filter(|_| ready);
        let below = facts.stack.seen().below.last().filter(|layer| layer.state == PrState::Open);
        let (state, needs) =
            (FinalState::of(facts.state, &blockers), blockers.first().map(|it| it.needs));
        Self {
            author: facts.author.as_ref().map(|author| author.login.clone()),
            created_at: facts.created_at,
            base_ref: facts.base_ref.clone(),
            stacked_on: below.map(|layer| layer.number),
            group: StateGroup::of(state, needs, &blockers),
            number: facts.number,
            repository: facts.repository.name_with_owner.clone(),
            url: facts.url.clone(),
            title: facts.title.clone(),
            head_sha: facts.head_sha.clone(),
            ready,
            state,
            next,
            action_needed: if actions.is_empty() { "none".to_owned() } else { actions.join(". ") },
            blockers,
            notes: Vec::new(),
            checks: Vec::new(),
            reviewers: Vec::new(),
            proof: proof.map(|head| Ready { number: facts.number, head }),
        }
    }
}

impl Ready {
    /// The pull request that was judged.
    pub fn number(&self) -> PrNumber {
        self.number
    }

    /// The head that was judged, to which a merge must be pinned.
    pub fn head(&self) -> &Sha {
        &self.head
    }
}
