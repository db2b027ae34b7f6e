//! Each thing that a reviewer raised, from every surface, before duplicates are joined.

use std::collections::HashSet;

use drover_facts::{Activity, ActivityKind, PrFacts, ReviewState, Sha, Time};

use super::grammar::{self, UNMARKED, has_words};
use super::patch::Suggestion;
use super::{Reply, Surface};
use crate::authorship::{changed_at, is_drovers, is_ours, published};
use crate::markdown::Text;
use crate::registry::any_in_prose;
use crate::reviewers::{description_by, reads_as_notice};
use crate::threads::{Conversation, conversations};
use crate::{Policy, Standing, marker};

/// The rank of what a person says.
const PERSONS_RANK: u8 = 3;

/// Words of which a whole comment can consist without asking for anything.
const PLEASANTRIES: [&str; 18] = [
    "lgtm", "looks", "good", "great", "nice", "to", "me", "thanks", "thank", "you", "approved",
    "approve", "ship", "it", "work", "1", "shipit", "tada",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    Thread,
    /// Parsed from a review bot's listing.
    Listed,
    /// A person's comment or review body, or a bot's text that is not understood.
    #[default]
    Remark,
    /// A summary, notice or status report, which asks for nothing.
    Context,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Part {
    pub(crate) kind: Kind,
    pub(crate) surface: Surface,
    pub(crate) thread: Option<String>,
    pub(crate) reviewer: String,
    pub(crate) is_bot: bool,
    pub(crate) trusted: bool,
    pub(crate) rank: u8,
    pub(crate) path: Option<String>,
    pub(crate) line: Option<u32>,
    pub(crate) commit: Option<Sha>,
    pub(crate) at: Option<Time>,
    pub(crate) changed_at: Option<Time>,
    pub(crate) is_resolved: bool,
    pub(crate) is_outdated: bool,
    pub(crate) can_resolve: bool,
    pub(crate) answered: bool,
    /// Whether only an untrusted reply keeps it open.
    pub(crate) waits_on_stranger: bool,
    pub(crate) body: String,
    /// The body as it was before its bot wrote in it that it is addressed or withdrawn.
    pub(crate) former_body: Option<String>,
    pub(crate) url: Option<String>,
    pub(crate) replies: Vec<Reply>,
    pub(crate) suggestion: Option<Suggestion>,
    /// The digest by which an answer names exactly what it has read.
    pub(crate) digest: String,
    /// The digests of the answers that Drover has given to it.
    pub(crate) said: Vec<String>,
    /// A digest of each comment in it that waits for an answer, without its boilerplate.
    pub(crate) asks: Vec<String>,
}

impl Part {
    pub(crate) fn is_open(&self) -> bool {
        !self.answered && !self.is_resolved
    }

    fn by(entry: &Activity, policy: &Policy) -> Self {
        let is_bot = policy.is_by_bot(entry);
        let rank = policy
            .agent_behind(entry)
            .and_then(|agent| grammar::severity(agent, &entry.body).or(agent.default_severity));
        Self {
            surface: if entry.kind == ActivityKind::Comment {
                Surface::Issue
            } else {
                Surface::Review
            },
            reviewer: entry.author_name().to_owned(),
            is_bot,
            trusted: policy.trusts(entry),
            rank: rank.unwrap_or(if is_bot { UNMARKED } else { PERSONS_RANK }),
            path: entry.location.as_ref().map(|place| place.path.clone()),
            line: entry.location.as_ref().and_then(|place| place.line),
            commit: entry.commit_sha.clone(),
            at: entry.at,
            changed_at: changed_at(entry),
            url: entry.url.clone(),
            ..Self::default()
        }
    }
}

/// The threads of the pull request.
pub(super) fn of_threads(facts: &PrFacts, policy: &Policy) -> Vec<Part> {
    let mut parts = Vec::new();
    for conversation in conversations(facts) {
        parts.push(of_thread(facts, policy, &conversation));
        parts.extend(objections(facts, policy, &conversation));
    }
    parts
}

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

fn of_thread(facts: &PrFacts, policy: &Policy, conversation: &Conversation<'_>) -> Part {
    let Conversation { thread, comments } = conversation;
    let opening = match comments.first() {
        Some(first) => Part { body: words_of(first, policy), ..Part::by(first, policy) },
        None => Part {
            body: format!("The comments of thread {} were not read.", thread.id),
            reviewer: "unknown".to_owned(),
            rank: UNMARKED,
            ..Part::default()
        },
    };
    let standing = conversation.standing(facts, policy);
    let waiting = conversation.waiting(facts, policy);
    // On Gitea, a graver finding on the same line arrives as a reply.
    let ranks = waiting.iter().filter(|ask| policy.trusts(ask)).filter_map(|ask| {
        match policy.agent_behind(ask) {
            Some(agent) => grammar::severity(agent, &ask.body),
            None => is_persons_request(policy, ask).then_some(PERSONS_RANK),
        }
    });
    let asks = waiting.iter().map(|ask| marker::digest([ask.id.as_str(), &words_of(ask, policy)]));
    let replies = comments.iter().skip(1).map(|reply| Reply {
        author: reply.author_name().to_owned(),
        ours: is_ours(facts, reply),
        trusted: policy.trusts(reply),
        at: reply.at,
        body: words_of(reply, policy),
        url: reply.url.clone(),
    });
    let said = (comments.iter().filter(|reply| is_ours(facts, reply)))
        .filter_map(|reply| Some((*marker::words(&reply.body, marker::REPLY)?.get(1)?).to_owned()));
    let mut trusted = comments.iter().rev().filter(|comment| policy.trusts(comment));
    let place = Some(&thread.location).filter(|place| !place.path.is_empty());
    let place = place.or(comments.first().and_then(|first| first.location.as_ref()));
    Part {
        kind: Kind::Thread,
        surface: Surface::Thread,
        thread: Some(thread.id.clone()),
        path: place.map(|place| place.path.clone()),
        line: place.and_then(|place| place.line),
        is_resolved: thread.is_resolved,
        is_outdated: thread.is_outdated,
        can_resolve: thread.viewer_can_resolve,
        answered: matches!(standing, Standing::Answered | Standing::Settled),
        waits_on_stranger: standing == Standing::Stranger,
        replies: replies.collect(),
        suggestion: trusted.find_map(|comment| Suggestion::read(&comment.body, place?)),
        digest: conversation.digest(comments.len()),
        said: said.collect(),
        asks: asks.collect(),
        former_body: comments.first().and_then(|first| unwithdrawn(first, &opening.body, policy)),
        rank: ranks.fold(opening.rank, u8::max),
        ..opening
    }
}

/// What people have said to Drover's answer in a bot's thread that is resolved. Drover resolves as
/// it answers, and a reply reopens nothing, so each is a finding of its own.
fn objections(facts: &PrFacts, policy: &Policy, conversation: &Conversation<'_>) -> Vec<Part> {
    let Conversation { thread, comments } = conversation;
    if !thread.is_resolved || !comments.first().is_some_and(|first| policy.is_by_bot(first)) {
        return Vec::new();
    }
    let answer = comments.iter().position(|comment| is_drovers(facts, comment));
    let later = comments[answer.unwrap_or(comments.len())..].iter().rev();
    (later.take_while(|comment| !is_ours(facts, comment)))
        .filter(|comment| policy.trusts(comment) && is_persons_request(policy, comment))
        .flat_map(|comment| of_text(comment, policy, &HashSet::new()))
        // A reply carries the commit of its thread's first comment.
        .map(|part| Part { surface: Surface::Thread, commit: None, ..part })
        .collect()
}

fn unwithdrawn(first: &Activity, body: &str, policy: &Policy) -> Option<String> {
    let withdrawn = &policy.agent_behind(first)?.withdrawn;
    let withdraws = |text: &&str| any_in_prose(withdrawn, &Text::new(text));
    withdraws(&body).then(|| body.split_inclusive('\n').filter(|line| !withdraws(line)).collect())
}

fn is_persons_request(policy: &Policy, entry: &Activity) -> bool {
    !policy.is_by_bot(entry) && !is_pleasantry(&entry.body)
}

fn of_text(entry: &Activity, policy: &Policy, with_threads: &HashSet<&str>) -> Vec<Part> {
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

/// A comment's text. Only an agent's is cut, and never down to nothing.
fn words_of(entry: &Activity, policy: &Policy) -> String {
    let cleaned = policy.agent_behind(entry).map(|agent| grammar::clean(agent, &entry.body));
    cleaned
        .filter(|text| has_words(text))
        .unwrap_or_else(|| marker::unsigned(&entry.body).to_owned())
}

fn is_pleasantry(text: &str) -> bool {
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
