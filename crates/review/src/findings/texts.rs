//! The parts that have no thread: those in reviews, comments and the description.

use std::collections::HashSet;

use drover_facts::{Activity, ActivityKind, PrFacts, ReviewState};

use super::grammar::{self, has_words};
use super::part::{Kind, Part, words_of};
use crate::authorship::{is_drovers, is_ours, published};
use crate::markdown::Text;
use crate::marker;
use crate::policy::Policy;
use crate::registry::any_in_prose;
use crate::reviewers::{description_by, reads_as_notice};

/// Words of which a whole comment can consist without asking for anything.
const PLEASANTRIES: [&str; 18] = [
    "lgtm", "looks", "good", "great", "nice", "to", "me", "thanks", "thank", "you", "approved",
    "approve", "ship", "it", "work", "1", "shipit", "tada",
];

/// Everything that has no thread. Whether it is answered is left to the caller.
pub(super) fn of_texts(facts: &PrFacts, policy: &Policy) -> Vec<Part> {
    let threads: HashSet<&str> =
        facts.threads.seen().iter().map(|thread| thread.id.as_str()).collect();
    let with_threads = agents_with_threads(facts, policy);
    let mut parts = Vec::new();
    for entry in published(facts) {
        let is_in_thread =
            entry.thread_id.as_deref().is_some_and(|thread| threads.contains(thread));
        // The reviewer may share our login, and then writes reviews; our side only comments.
        let is_our_own = is_drovers(facts, entry)
            || (entry.kind != ActivityKind::Review
                && is_ours(facts, entry)
                && policy.agent_behind(entry).is_none());
        if !is_in_thread && !is_our_own && !entry.body.trim().is_empty() {
            parts.extend(of_text(entry, policy, &with_threads));
        }
    }
    for entry in policy.agents().filter_map(|agent| description_by(agent, facts)) {
        let listed = of_text(&entry, policy, &with_threads)
            .into_iter()
            .filter(|part| part.kind == Kind::Listed);
        // Whoever opened the pull request can edit these words.
        let is_safe = !facts.is_fork || policy.trusts_author(facts);
        parts.extend(listed.map(|part| Part { trusted: part.trusted && is_safe, ..part }));
    }
    parts
}

/// Whether any agent's text holds a listing.
pub(super) fn any_listed(facts: &PrFacts, policy: &Policy) -> bool {
    let with_threads = agents_with_threads(facts, policy);
    let described: Vec<Activity> =
        policy.agents().filter_map(|agent| description_by(agent, facts)).collect();
    let mut texts = published(facts)
        .filter(|entry| entry.kind != ActivityKind::ReviewComment)
        .chain(&described);
    texts.any(|entry| {
        policy.agent_behind(entry).is_some_and(|agent| {
            !grammar::split(agent, &entry.body, with_threads.contains(agent.name())).0.is_empty()
        })
    })
}

fn agents_with_threads<'p>(facts: &PrFacts, policy: &'p Policy) -> HashSet<&'p str> {
    let inline = published(facts).filter(|entry| entry.kind == ActivityKind::ReviewComment);
    inline.filter_map(|entry| Some(policy.agent_behind(entry)?.name())).collect()
}

pub(super) fn of_text(
    entry: &Activity,
    policy: &Policy,
    with_threads: &HashSet<&str>,
) -> Vec<Part> {
    let whole = Part::by(entry, policy);
    let agent = policy.agent_behind(entry).filter(|_| entry.kind != ActivityKind::ReviewComment);
    let (items, rest) = match agent.filter(|_| !policy.is_chatter(entry)) {
        Some(agent) => {
            let (items, rest) =
                grammar::split(agent, &entry.body, with_threads.contains(agent.name()));
            (items, grammar::clean(agent, &rest))
        }
        None => (Vec::new(), words_of(entry, policy)),
    };
    let mut parts: Vec<Part> = (items.into_iter())
        .map(|grammar::Item { path, line, rank, body }| Part {
            kind: Kind::Listed,
            path,
            line,
            rank,
            body,
            ..whole.clone()
        })
        .collect();
    if has_words(&rest) || (agent.is_none() && !rest.is_empty()) {
        let asks_for_changes = entry.review_state == Some(ReviewState::ChangesRequested);
        let only_sums_up = || {
            is_pleasantry(&rest)
                || is_command(&rest, policy)
                || agent.is_some_and(|agent| {
                    any_in_prose(&agent.summaries, &Text::new(&entry.body))
                        || reads_as_notice(agent, &entry.body)
                })
        };
        parts.push(if policy.is_chatter(entry) || (!asks_for_changes && only_sums_up()) {
            Part { kind: Kind::Context, rank: 0, answered: true, body: rest, ..whole }
        } else {
            Part { body: rest, ..whole }
        });
    }
    for part in &mut parts {
        let path = part.path.as_deref().unwrap_or_default();
        part.digest = marker::digest([entry.id.as_str(), &part.reviewer, path, &part.body]);
        part.asks = vec![part.digest.clone()];
    }
    parts
}

pub(super) fn is_pleasantry(text: &str) -> bool {
    let text = text.to_lowercase().replace(":+1:", " 1 ").replace(['👍', '🚀', '🎉', '✅'], " 1 ");
    let mut words =
        text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    has_words(&text)
        && !text.contains('?')
        && !text.contains("-1")
        && words.all(|word| PLEASANTRIES.contains(&word))
}

fn is_command(text: &str, policy: &Policy) -> bool {
    let mut commands = policy.agents().filter_map(|agent| agent.trigger.comment.as_ref());
    commands.any(|command| command.eq_ignore_ascii_case(text))
}
