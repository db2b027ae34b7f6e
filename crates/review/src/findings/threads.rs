//! The parts that are raised in threads.

use drover_facts::{Activity, PrFacts};

use super::grammar::{self, UNMARKED};
use super::part::{Kind, PERSONS_RANK, Part, Reply, Surface, words_of};
use super::suggestion::Suggestion;
use super::texts::{is_pleasantry, of_text};
use crate::authorship::{is_drovers, is_ours};
use crate::markdown::Text;
use crate::marker;
use crate::policy::Policy;
use crate::registry::any_in_prose;
use crate::threads::{Conversation, Standing, conversations};

/// The threads of the pull request.
pub(super) fn of_threads(facts: &PrFacts, policy: &Policy) -> Vec<Part> {
    let mut parts = Vec::new();
    for conversation in conversations(facts) {
        parts.push(of_thread(facts, policy, &conversation));
        parts.extend(objections(facts, policy, &conversation));
    }
    parts
}

fn of_thread(facts: &PrFacts, policy: &Policy, conversation: &Conversation<'_>) -> Part {
    let Conversation { thread, comments, is_resolved } = conversation;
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
    let trusted_asks = || waiting.iter().filter(|ask| policy.trusts(ask));
    let bots_rank = trusted_asks()
        .filter_map(|ask| grammar::severity(policy.agent_behind(ask)?, &ask.body))
        .fold(opening.rank, u8::max);
    let has_person = trusted_asks().any(|ask| is_persons_request(policy, ask));
    let asks = waiting.iter().map(|ask| marker::digest([ask.id.as_str(), &words_of(ask, policy)]));
    let replies = comments.iter().skip(1).map(|reply| Reply {
        author: reply.author_name().to_owned(),
        ours: is_ours(facts, reply),
        trusted: policy.trusts(reply),
        at: reply.at,
        body: words_of(reply, policy),
        url: reply.url.clone(),
    });
    let said = (comments.iter().filter(|reply| is_ours(facts, reply))).filter_map(|reply| {
        Some((*marker::words(facts.number, &reply.body, marker::REPLY)?.get(1)?).to_owned())
    });
    let mut trusted = comments.iter().rev().filter(|comment| policy.trusts(comment));
    let place = Some(&thread.location).filter(|place| !place.path.is_empty());
    let place = place.or(comments.first().and_then(|first| first.location.as_ref()));
    Part {
        kind: Kind::Thread,
        surface: Surface::Thread,
        thread: Some(thread.id.clone()),
        path: place.map(|place| place.path.clone()),
        line: place.and_then(|place| place.line),
        is_resolved: *is_resolved,
        is_outdated: thread.is_outdated,
        can_resolve: thread.viewer_can_resolve,
        answered: matches!(standing, Standing::Answered | Standing::Settled),
        waits_on_person: standing == Standing::Stranger,
        is_disputed: conversation.is_disputed(facts, policy),
        is_withdrawn: conversation.is_withdrawn(facts, policy),
        replies: replies.collect(),
        suggestion: trusted.find_map(|comment| Suggestion::read(&comment.body, place?)),
        digest: conversation.digest(comments.len()),
        said: said.collect(),
        asks: asks.collect(),
        former_body: comments.first().and_then(|first| unwithdrawn(first, &opening.body, policy)),
        rank: if has_person { bots_rank.max(PERSONS_RANK) } else { bots_rank },
        bots_rank,
        ..opening
    }
}

/// What people have said to Drover's answer in a bot's thread that is resolved. Drover resolves as
/// it answers, and a reply reopens nothing, so each is a finding of its own.
fn objections(facts: &PrFacts, policy: &Policy, conversation: &Conversation<'_>) -> Vec<Part> {
    let Conversation { comments, is_resolved, .. } = conversation;
    if !is_resolved || !comments.first().is_some_and(|first| policy.is_by_bot(first)) {
        return Vec::new();
    }
    let answer = comments.iter().position(|comment| is_drovers(facts, comment));
    let later = comments[answer.unwrap_or(comments.len())..].iter().rev();
    (later.take_while(|comment| !is_ours(facts, comment)))
        .filter(|comment| policy.trusts(comment) && is_persons_request(policy, comment))
        .flat_map(|comment| of_text(comment, facts, policy, &[]))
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
