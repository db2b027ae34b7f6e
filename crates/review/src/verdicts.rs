//! Each reviewer's verdict as it stands.

use std::collections::HashMap;

use drover_facts::{Activity, ActivityKind, Actor, PrFacts, ReviewState};

use crate::authorship::published;

/// Each reviewer's last approval or request for changes, oldest first.
///
/// A later comment leaves a verdict standing and a dismissal ends it. Each review by a deleted
/// account stands by itself.
pub fn standing_verdicts(facts: &PrFacts) -> Vec<&Activity> {
    use ReviewState::{Approved, ChangesRequested, Dismissed};
    let mut reviews: Vec<&Activity> = published(facts)
        .filter(|entry| entry.kind == ActivityKind::Review)
        .filter(|entry| matches!(entry.review_state, Some(Approved | ChangesRequested | Dismissed)))
        .collect();
    if reviews.iter().all(|review| review.at.is_some()) {
        reviews.sort_by_key(|review| review.at);
    }
    let account = |review: &Activity| {
        let author = review.author.as_ref().filter(|author| !author.login.is_empty())?;
        Some((Actor::normalise(&author.login), author.is_bot))
    };
    let last: HashMap<_, _> = (reviews.iter().enumerate())
        .filter_map(|(place, review)| Some((account(review)?, place)))
        .collect();
    (reviews.into_iter().enumerate())
        .filter(|(place, review)| account(review).is_none_or(|who| last.get(&who) == Some(place)))
        .map(|(_, review)| review)
        .filter(|review| review.review_state != Some(Dismissed))
        .collect()
}
