//! The state of every reviewer.

use drover_facts::{Activity, ActivityKind, Actor, PrFacts, ReviewState, Time};

use super::head::{ANNOUNCED, Openers, requested};
use super::records::Records;
use super::status::{HUMAN, ReviewerState, ReviewerStatus};
use super::{judge, signs};
use crate::authorship::published;
use crate::marker;
use crate::policy::{Named, Policy};
use crate::registry::Definition;
use crate::verdicts::standing_verdicts;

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
    let was_asked = |agent: &Definition| {
        let (name, command) = (&agent.name, agent.trigger.comment.as_deref());
        let asked = Records::read(facts, policy, name, command).trigger.and_then(|it| it.at);
        asked.is_some_and(|at| now - at < ANNOUNCED)
    };
    let present = traces.iter().filter(|traces| !traces.is_empty() || was_asked(traces.agent));
    statuses.extend(present.map(|traces| judge::agent(facts, policy, traces, false, now)));
    statuses
}

/// The people whose review is requested, each as `human:<login>`.
pub fn requested_people(facts: &PrFacts, policy: &Policy) -> Vec<String> {
    let people = requested(facts).filter(|who| !policy.is_bot(who));
    people.map(|person| format!("{HUMAN}{}", person.login)).collect()
}

fn human(facts: &PrFacts, login: &str) -> ReviewerStatus {
    let is_them = |account: &Actor| !account.is_bot && account.is_named(login);
    let is_theirs = |entry: &&Activity| entry.author.as_ref().is_some_and(is_them);
    let is_at_head =
        |entry: &&Activity| facts.head_sha.is_some() && entry.commit_sha == facts.head_sha;
    let written: Vec<&Activity> = published(facts).filter(is_theirs).collect();
    let reviews = written.iter().copied().filter(|entry| entry.kind == ActivityKind::Review);
    let openers = Openers::of(facts);
    let review = reviews.filter(is_at_head).rfind(|review| openers.is_review(review));
    // A forge takes the request away with the review, so one that is open is newer.
    let is_requested = requested(facts).any(is_them);
    let (state, detail) = match review {
        _ if is_requested => (ReviewerState::Running, "a review is requested"),
        Some(_) => (ReviewerState::Done, "reviewed this head"),
        None => (ReviewerState::NotStarted, "no review of this head, and none is requested"),
    };
    let approves = (standing_verdicts(facts).into_iter().filter(is_theirs).filter(is_at_head))
        .any(|verdict| verdict.review_state == Some(ReviewState::Approved));
    let is_met = approves && !is_requested && facts.activity.known().is_some();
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
