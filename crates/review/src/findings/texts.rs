//! The parts that have no thread: those in reviews, comments and the description.

use std::collections::HashSet;

use chrono::TimeDelta;
use drover_facts::{Activity, ActivityKind, PrFacts, ReviewState};

use super::grammar::{self, has_words};
use super::part::{Kind, Part, words_of};
use super::tenor::{Setting, Tenor, tenor};
use crate::authorship::{
    changed_at, is_dismissed, is_drovers, is_ours, is_stateless, published, share_author,
};
use crate::markdown::Text;
use crate::marker;
use crate::policy::Policy;
use crate::registry::{Definition, any_in_prose};
use crate::reviewers::{description_by, reads_as_notice};

/// How far apart a bot's comment and its threads can be and still come from one review.
const ONE_RUN: TimeDelta = TimeDelta::minutes(15);

/// Words of which a whole comment can consist without asking for anything.
const PLEASANTRIES: [&str; 18] = [
    "lgtm", "looks", "good", "great", "nice", "to", "me", "thanks", "thank", "you", "approved",
    "approve", "ship", "it", "work", "1", "shipit", "tada",
];

/// Everything that has no thread. Whether it is answered is left to the caller.
pub(super) fn of_texts(facts: &PrFacts, policy: &Policy) -> Vec<Part> {
    let threads: HashSet<&str> =
        facts.threads.seen().iter().map(|thread| thread.id.as_str()).collect();
    let inline: Vec<&Activity> =
        published(facts).filter(|entry| entry.kind == ActivityKind::ReviewComment).collect();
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
            parts.extend(of_text(entry, facts, policy, &inline));
        }
    }
    for entry in policy.agents().filter_map(|agent| description_by(agent, facts)) {
        let listed = of_text(&entry, facts, policy, &inline)
            .into_iter()
            .filter(|part| part.kind == Kind::Raised);
        // Whoever opened the pull request can edit these words.
        let is_safe = !facts.is_fork || policy.trusts_author(facts);
        parts.extend(listed.map(|part| Part { trusted: part.trusted && is_safe, ..part }));
    }
    parts
}

/// The parts of one review or comment. `inline` are the comments in threads.
pub(super) fn of_text(
    entry: &Activity,
    facts: &PrFacts,
    policy: &Policy,
    inline: &[&Activity],
) -> Vec<Part> {
    let whole = Part { waits_on_person: is_stateless(facts, entry), ..Part::by(entry, policy) };
    let is_void = policy.is_chatter(entry) || entry.is_hidden || is_dismissed(entry);
    let agent = policy.agent_behind(entry).filter(|_| entry.kind != ActivityKind::ReviewComment);
    // Only a bot's threads bear on its text, and a search for each person's would be quadratic.
    let inline = if agent.is_some() || whole.is_bot { inline } else { &[] };
    let inline: Vec<&Activity> =
        inline.iter().copied().filter(|comment| share_author(comment, entry)).collect();
    let (items, rest) = match agent.filter(|_| !is_void) {
        Some(agent) => grammar::split(agent, &entry.body, !inline.is_empty()),
        None => (Vec::new(), entry.body.clone()),
    };
    let mut parts: Vec<Part> = (items.into_iter())
        .map(|grammar::Item { path, line, rank, body }| Part {
            kind: Kind::Raised,
            path,
            line,
            rank,
            body,
            ..whole.clone()
        })
        .collect();
    let body = agent.map_or_else(|| words_of(entry, policy), |agent| grammar::clean(agent, &rest));
    if has_words(&body) || (agent.is_none() && !body.is_empty()) {
        let has_threads = inline.iter().any(|comment| came_with(comment, entry));
        let kind = match agent {
            _ if is_void => Kind::Context,
            _ if is_pleasantry(&body) || is_command(&body, policy) => Kind::Context,
            Some(agent) => {
                // What it has listed or put in threads, the rest of its text only introduces.
                let is_ours = is_ours(facts, entry);
                of_agent(agent, entry, &rest, is_ours, has_threads || !parts.is_empty())
            }
            None if whole.is_bot
                && tenor(&body, Setting::Service, has_threads) == Tenor::Notice =>
            {
                Kind::Context
            }
            None => Kind::Remark,
        };
        let asks_for_changes = entry.review_state == Some(ReviewState::ChangesRequested);
        parts.push(match kind {
            Kind::Context if asks_for_changes && !is_void => Part { body, ..whole },
            Kind::Context => Part { kind, rank: 0, answered: true, body, ..whole },
            _ => Part { kind, body, ..whole },
        });
    }
    for part in &mut parts {
        let path = part.path.as_deref().unwrap_or_default();
        part.digest = marker::digest([entry.id.as_str(), &part.reviewer, path, &part.body]);
        part.bots_rank = part.rank;
        part.asks = vec![part.digest.clone()];
    }
    parts
}

/// What a review agent's `text` is, once its listings have been taken out of `entry`.
fn of_agent(
    agent: &Definition,
    entry: &Activity,
    text: &str,
    is_ours: bool,
    has_others: bool,
) -> Kind {
    let whole = Text::new(&entry.body);
    if any_in_prose(&agent.summaries, &whole) || reads_as_notice(agent, &entry.body) {
        return Kind::Context;
    }
    // An agent that also writes the pull request mostly says what it has done.
    let is_overview = any_in_prose(&agent.overviews, &whole)
        || entry.review_state == Some(ReviewState::Approved)
        || (is_ours && entry.kind == ActivityKind::Comment);
    let setting = if is_overview { Setting::Overview } else { Setting::Free };
    match tenor(&grammar::clean(agent, &grammar::without_prompts(text)), setting, has_others) {
        Tenor::Finding => Kind::Raised,
        Tenor::Advice => Kind::Remark,
        Tenor::Notice => Kind::Context,
    }
}

/// Whether a comment in a thread is of the same run as `entry`.
fn came_with(comment: &Activity, entry: &Activity) -> bool {
    match (&entry.commit_sha, comment.at.zip(changed_at(entry))) {
        (Some(commit), _) => comment.commit_sha.as_ref() == Some(commit),
        (None, times) => times.is_none_or(|(left, right)| (left - right).abs() < ONE_RUN),
    }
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
