//! Where each reviewer stands at the head.

mod head;
mod judge;
mod records;
mod retrigger;
mod signs;
mod wait;
mod wanted;
mod words;

use std::fmt;

use drover_facts::{
    Activity, ActivityKind, Actor, Check, PrFacts, ReviewRequest, ReviewState, Time, format_time,
};
use schemars::JsonSchema;
use serde::Serialize;

pub use retrigger::{Occasion, Retrigger, retrigger};
pub use wait::{Deadlines, ReviewWait, ReviewerClass, WaitOutcome, WaitVerdict};
pub use wanted::Wanted;
pub(crate) use words::{description_by, reads_as_notice};

use crate::authorship::published;
use crate::policy::Named;
use crate::registry::Definition;
use crate::{Policy, marker, standing_verdicts};

/// One reviewer at the pull request's head.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ReviewerStatus {
    /// Its name in the registry, `human:<login>`, or the login of a bot that has no definition.
    pub name: String,
    /// How far it has come.
    #[serde(flatten)]
    pub state: ReviewerState,
    /// Whether it is configured, named or requested, or is visibly running at this head.
    pub awaited: bool,
    /// What the convergence gate still wants from it, such as `a review of this head`.
    pub lacks: Option<String>,
    /// Why it has this state, in Drover's words.
    pub detail: String,
    /// The review, comment or check that shows it.
    pub url: Option<String>,
    /// When it last showed anything, or else was asked, or else when the head arrived.
    pub since: Option<Time>,
    /// When it was asked again for this head.
    pub retriggered_at: Option<Time>,
    /// Whether it has reviewed as many heads as it ever will, so that no round is left to wait for.
    pub rounds_spent: bool,
    /// Changes whenever it posts, edits, reacts or moves a check.
    pub signature: String,
    /// When its state changes by the clock alone, as when its limit lifts.
    #[serde(skip)]
    pub lapses_at: Option<Time>,
    /// Whether it has left a review of this head, and not only a finished check.
    #[serde(skip)]
    has_reviewed: bool,
    #[serde(skip)]
    explained_checks: Vec<String>,
}

/// How far a reviewer has come with the head.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum ReviewerState {
    /// It has shown nothing for this head, or nothing since it was asked again.
    #[default]
    NotStarted,
    /// It is at work, is still posting, or has a request open.
    Running,
    /// It has finished.
    Done,
    /// It is out of quota.
    Limited {
        /// When the limit lifts, if it said.
        until: Option<Time>,
    },
    /// It chose not to review.
    Skipped,
    /// Its run broke.
    Failed,
    /// A comment records that the pull request goes on without it. It no longer blocks, but a
    /// merge then needs a person.
    Dropped,
}

impl ReviewerStatus {
    /// Whether it holds the pull request back: it is awaited, and [lacks](Self::lacks) something.
    pub fn blocks(&self) -> bool {
        self.awaited && self.lacks.is_some()
    }

    /// Whether it is a person, whose review no deadline waives.
    pub fn is_human(&self) -> bool {
        self.name.starts_with(HUMAN)
    }

    /// Whether this is a check of its own whose colour says nothing about the pull request.
    ///
    /// The reviewer has said that it was limited, skipped or broke, or it has been dropped. Such a
    /// check is no failure when red and no review when green: go by [`blocks`](Self::blocks).
    pub fn explains(&self, check: &Check) -> bool {
        self.explained_checks.contains(&check.name)
    }
}

impl fmt::Display for ReviewerState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NotStarted => "not started",
            Self::Running => "running",
            Self::Done => "done",
            Self::Limited { until: Some(until) } => {
                return write!(formatter, "limited until {}", format_time(*until));
            }
            Self::Limited { until: None } => "limited",
            Self::Skipped => "skipped",
            Self::Failed => "failed",
            Self::Dropped => "dropped",
        })
    }
}

const HUMAN: &str = "human:";

/// The named reviewers in their order, then every other agent that is requested or has shown itself.
///
/// A person is listed only when named: a request left open does not mean that an approval is missing.
pub fn reviewer_states(facts: &PrFacts, policy: &Policy, now: Time) -> Vec<ReviewerStatus> {
    let requested: Vec<&Actor> = requested(facts).filter(|who| policy.is_bot(who)).collect();
    let unknown: Vec<Definition> = (requested.iter())
        .filter(|bot| policy.agent_of(bot).is_none())
        .map(|bot| Definition::of_unknown_bot(&bot.login))
        .collect();
    let mut traces = signs::Traces::gather(facts, policy, &unknown);
    let mut statuses = Vec::new();
    for named in policy.named() {
        statuses.extend(match named {
            Named::Human(login) => Some(human(facts, login)),
            Named::Agent(name) => {
                let place = traces.iter().position(|traces| traces.agent.name == *name);
                place.map(|place| judge::agent(facts, policy, &traces.remove(place), true, now))
            }
        });
    }
    let present = traces.iter().filter(|traces| !traces.is_empty());
    statuses.extend(present.map(|traces| judge::agent(facts, policy, traces, false, now)));
    statuses
}

/// The people whose review is requested, each as `human:<login>`.
pub fn requested_people(facts: &PrFacts, policy: &Policy) -> Vec<String> {
    let people = requested(facts).filter(|who| !policy.is_bot(who));
    people.map(|person| format!("{HUMAN}{}", person.login)).collect()
}

fn requested(facts: &PrFacts) -> impl Iterator<Item = &Actor> {
    facts.review_requests.seen().iter().filter_map(|request| match request {
        ReviewRequest::Account(account) => Some(account),
        _ => None,
    })
}

fn human(facts: &PrFacts, login: &str) -> ReviewerStatus {
    let is_them = |account: &Actor| !account.is_bot && account.is_named(login);
    let is_theirs = |entry: &&Activity| entry.author.as_ref().is_some_and(is_them);
    let is_at_head =
        |entry: &&Activity| facts.head_sha.is_some() && entry.commit_sha == facts.head_sha;
    let written: Vec<&Activity> = published(facts).filter(is_theirs).collect();
    let reviews = written.iter().copied().filter(|entry| entry.kind == ActivityKind::Review);
    let openers = head::Openers::of(facts);
    let review = reviews.filter(is_at_head).rfind(|review| openers.is_review(review));
    let (state, detail) = match review {
        Some(_) => (ReviewerState::Done, "reviewed this head"),
        None if requested(facts).any(is_them) => (ReviewerState::Running, "a review is requested"),
        None => (ReviewerState::NotStarted, "no review of this head, and none is requested"),
    };
    let approves = (standing_verdicts(facts).into_iter().filter(is_theirs).filter(is_at_head))
        .any(|verdict| verdict.review_state == Some(ReviewState::Approved));
    let is_met = approves && facts.activity.known().is_some();
    let name = format!("{HUMAN}{login}");
    let signed = written.iter().flat_map(|entry| [entry.id.as_str(), &entry.body]);
    ReviewerStatus {
        state,
        awaited: true,
        lacks: (!is_met).then(|| "an approval of this head".to_owned()),
        detail: detail.to_owned(),
        url: review.and_then(|review| review.url.clone()),
        since: review.and_then(|review| review.at).or(facts.head_committed_at),
        signature: marker::digest(signed.chain([detail])),
        has_reviewed: review.is_some(),
        name,
        ..ReviewerStatus::default()
    }
}
