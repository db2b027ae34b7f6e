//! May it merge now, and if not, exactly why.

mod blocker;
mod branch;
mod ci;
mod reviewers;
mod reviews;
mod stack;
mod state;

use drover_facts::{PrFacts, PrNumber, PrState, Sha, Time};
use drover_review::{ReviewerState, ReviewerStatus, reviewer_states};
use schemars::JsonSchema;
use serde::Serialize;

pub use self::blocker::{Blocker, Code, Needs};
pub use self::stack::{StackHold, stack_hold};
pub use self::state::FinalState;
use crate::{CheckPolicy, CheckReading, JudgedCheck, read_checks};

/// The policy and the caller's wishes.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReadinessOptions {
    /// How checks are read.
    pub checks: CheckPolicy,
    /// Who reviews, and whose words count.
    pub review: drover_review::Policy,
    /// Whether a head that trails its base may merge, where the forge allows it.
    pub allow_behind: bool,
    /// The commit that the head must be, or the start of its id.
    pub expected_head: Option<Sha>,
    /// Whether a bare number would mean another repository's pull request to the caller, so that
    /// the commands that are suggested must give its URL.
    pub is_elsewhere: bool,
}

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
    /// The commit that was judged.
    pub head_sha: Option<Sha>,
    /// Whether it is open and nothing blocks it.
    pub ready: bool,
    /// Where it stands, in one word.
    pub state: FinalState,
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

/// Proof that one head of one pull request was judged ready. Only [`assess`] can make it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ready {
    number: PrNumber,
    head: Sha,
}

/// One assessment in progress.
struct Gate<'a> {
    facts: &'a PrFacts,
    options: &'a ReadinessOptions,
    now: Time,
    blockers: Vec<Blocker>,
    notes: Vec<String>,
}

/// Judges whether a pull request may merge. Whatever is unread or unrecognised blocks.
pub fn assess(facts: &PrFacts, options: &ReadinessOptions, now: Time) -> Readiness {
    let mut gate = Gate { facts, options, now, blockers: Vec::new(), notes: Vec::new() };
    let mut checks = read_checks(facts, &options.checks, now);
    let reviewers = reviewer_states(facts, &options.review, now);
    gate.sort_into_cohorts(&mut checks, &reviewers);
    match facts.state {
        PrState::Open => gate.judge_open(&checks, &reviewers),
        PrState::Merged => gate
            .notes
            .extend(gate.unexpected_head().map(|it| format!("{it}, and that is what merged"))),
        _ => gate.blockers.push(Blocker::person(
            Code::Closed,
            "closed without merge",
            "Reopen it, or leave it closed",
        )),
    }
    let mut checks = checks.checks;
    checks.sort_by_cached_key(|check| {
        let JudgedCheck { outcome, name, run_id, state, url, required, .. } = check;
        (*outcome, name.clone(), *run_id, state.to_string(), url.clone(), *required)
    });
    checks.iter_mut().for_each(|check| check.row = None);
    let answer = Readiness::of(facts, &gate.name(), gate.blockers);
    Readiness { checks, reviewers, notes: gate.notes, ..answer }
}

impl Gate<'_> {
    /// The pull request, as a command takes it.
    fn name(&self) -> String {
        match self.options.is_elsewhere && !self.facts.url.is_empty() {
            true => self.facts.url.clone(),
            false => self.facts.number.to_string(),
        }
    }

    fn judge_open(&mut self, checks: &CheckReading, reviewers: &[ReviewerStatus]) {
        self.judge_head();
        self.judge_branch();
        self.judge_stack();
        self.judge_ci(checks);
        self.judge_reviews();
        self.judge_reviewers(checks, reviewers);
        // Last, because it asks whether anything above explains what the forge says.
        self.judge_merge_state(checks);
    }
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

    fn of(facts: &PrFacts, name: &str, mut blockers: Vec<Blocker>) -> Self {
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
        Self {
            number: facts.number,
            repository: facts.repository.name_with_owner.clone(),
            url: facts.url.clone(),
            title: facts.title.clone(),
            head_sha: facts.head_sha.clone(),
            ready,
            state: FinalState::of(facts.state, &blockers),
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
