//! Which comments and reviews are feedback.

use std::collections::HashSet;

use drover_facts::{Activity, ActivityKind, PrFacts, ReviewDecision, ReviewState};

const ALWAYS_IGNORED: [&str; 2] = ["github-actions", "cloudflare-workers-and-pages"];

/// Everything published that is not from an ignored author, oldest first.
pub(crate) fn feedback<'a>(
    facts: &'a PrFacts,
    ignored_authors: &[String],
    ignore_pr_author: bool,
) -> Vec<&'a Activity> {
    let is_ignored = |entry: &Activity| {
        // The cursor can miss one of Drover's own, as when it is edited after a kill.
        if entry.by_viewer && drover_review::is_signed(&entry.body) {
            return true;
        }
        let Some(author) = &entry.author else { return false };
        let ignored = ALWAYS_IGNORED.into_iter();
        ignored.chain(ignored_authors.iter().map(String::as_str)).any(|it| author.is_named(it))
            || (ignore_pr_author
                && facts.author.as_ref().is_some_and(|it| author.is_named(&it.login)))
    };

    let all = facts.activity.seen();
    let inline = || all.iter().filter(|entry| entry.kind == ActivityKind::ReviewComment);
    let parents: HashSet<_> = inline().filter_map(|entry| entry.review_id.as_ref()).collect();
    let moments: HashSet<_> = inline().map(|entry| (entry.author_name(), entry.at)).collect();
    // The forge wraps inline comments in a review, which says nothing itself when it is empty.
    let is_wrapper = |entry: &Activity| {
        entry.kind == ActivityKind::Review
            && entry.review_state == Some(ReviewState::Commented)
            && entry.body.trim().is_empty()
            && (parents.contains(&entry.id) || moments.contains(&(entry.author_name(), entry.at)))
    };

    let mut feedback: Vec<_> =
        all.iter().filter(|it| !it.is_draft() && !is_ignored(it) && !is_wrapper(it)).collect();
    feedback.sort_by_key(|entry| entry.at);
    feedback
}

/// The standing requests for changes, if changes are requested; the forge may know of one that
/// the reviews read do not show. Where it gives no decision, each reviewer's last verdict counts.
pub(crate) fn change_requests(facts: &PrFacts) -> Option<Vec<&Activity>> {
    let mut requests = drover_review::standing_verdicts(facts);
    requests.retain(|review| review.review_state == Some(ReviewState::ChangesRequested));
    match facts.review_decision {
        Some(ReviewDecision::ChangesRequested) => Some(requests),
        None if !requests.is_empty() => Some(requests),
        _ => None,
    }
}
