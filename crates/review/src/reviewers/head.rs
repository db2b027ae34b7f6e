//! What belongs to the head: its checks, the time since it arrived, and real reviews of it.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;
use drover_facts::{
    Activity, ActivityKind, Actor, Check, PrFacts, ReviewRequest, ReviewState, Time,
};

use crate::authorship::published;
use crate::registry::Meaning;

/// How far apart a bot's comment and its check can be and still come from one run.
pub(super) const SAME_RUN: TimeDelta = TimeDelta::minutes(2);

/// How long a reviewer is awaited on nothing but a word that it is about to review.
pub(super) const ANNOUNCED: TimeDelta = TimeDelta::minutes(10);

/// When the head arrived. Forges do not say, so it is bracketed.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    /// Nothing before this is about the head.
    pub(super) earliest: Option<Time>,
    /// By now it had arrived.
    pub(super) latest: Option<Time>,
}

impl Arrival {
    pub(super) fn of(facts: &PrFacts) -> Self {
        let runs = facts.checks.runs.seen().iter().filter(|_| checks_are_current(facts));
        let reviews = published(facts).filter(|entry| {
            entry.kind == ActivityKind::Review
                && entry.commit_sha.is_some()
                && entry.commit_sha == facts.head_sha
        });
        let first_seen = (current_checks(facts).filter_map(|check| check.started_at))
            .chain(runs.filter_map(|run| run.created_at))
            .chain(reviews.filter_map(|review| review.at))
            .min();
        let committed =
            facts.head_committed_at.map(|at| first_seen.map_or(at, |seen| at.min(seen)));
        Self {
            earliest: committed.or(first_seen.and_then(|seen| seen.checked_sub_signed(SAME_RUN))),
            latest: first_seen.or(committed),
        }
    }

    /// Whether words that name no commit are about the head. A claim to have finished needs proof.
    pub(super) fn covers(
        self,
        meaning: Meaning,
        written: Option<Time>,
        changed: Option<Time>,
    ) -> bool {
        match meaning {
            Meaning::Done | Meaning::Posting => self.latest.is_some() && written >= self.latest,
            _ => changed.is_none() || changed >= self.earliest,
        }
    }
}

/// What opened each thread. A forge wraps every reply in an empty review, which reviews nothing.
pub(super) struct Openers<'a> {
    first_of_thread: HashMap<&'a str, &'a Activity>,
    reviews: HashSet<&'a str>,
}

impl<'a> Openers<'a> {
    pub(super) fn of(facts: &'a PrFacts) -> Self {
        let mut first_of_thread = HashMap::new();
        for entry in published(facts) {
            if let Some(thread) = &entry.thread_id {
                first_of_thread.entry(thread.as_str()).or_insert(entry);
            }
        }
        let reviews =
            first_of_thread.values().filter_map(|first| first.review_id.as_deref()).collect();
        Self { first_of_thread, reviews }
    }

    pub(super) fn opens_thread(&self, comment: &Activity) -> bool {
        let first =
            comment.thread_id.as_deref().and_then(|thread| self.first_of_thread.get(thread));
        first.is_some_and(|first| std::ptr::eq(*first, comment))
    }

    /// Whether a review is more than the wrapping of a reply.
    pub(super) fn is_review(&self, review: &Activity) -> bool {
        !review.body.trim().is_empty()
            || matches!(
                review.review_state,
                Some(ReviewState::Approved | ReviewState::ChangesRequested)
            )
            || self.reviews.contains(review.id.as_str())
    }
}

fn checks_are_current(facts: &PrFacts) -> bool {
    facts.checks.commit.is_none() || facts.checks.commit == facts.head_sha
}

pub(super) fn current_checks(facts: &PrFacts) -> impl Iterator<Item = &Check> {
    facts.checks.rows.seen().iter().filter(|_| checks_are_current(facts))
}

/// The accounts whose review is requested.
pub(super) fn requested(facts: &PrFacts) -> impl Iterator<Item = &Actor> {
    facts.review_requests.seen().iter().filter_map(|request| match request {
        ReviewRequest::Account(account) => Some(account),
        _ => None,
    })
}
