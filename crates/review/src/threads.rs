//! Where each conversation on the diff stands.

use std::collections::HashMap;

use drover_facts::{Activity, PrFacts, Thread};
use serde::Serialize;

use crate::authorship::{is_dismissed, is_drovers, is_ours, is_stateless, share_author};
use crate::markdown::Text;
use crate::marker;
use crate::policy::Policy;
use crate::registry::{COMMON, any_in_prose};

/// A thread that nobody has resolved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OpenThread<'a> {
    /// The thread.
    pub thread: &'a Thread,
    /// Its first comment, if that was read.
    pub first: Option<&'a Activity>,
    /// Whose move it is.
    pub standing: Standing,
}

/// Whose move it is on an unresolved thread.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// Ours: it is work.
    Unanswered,
    /// It is answered, and waits for a person to resolve it.
    Answered,
    /// A bot's thread is answered on a forge whose API cannot resolve it. It no longer blocks.
    Settled,
    /// What waits for an answer is not from a trusted author, or its review was dismissed or has
    /// no state, so a person must look.
    Stranger,
}

/// Every unresolved thread, outdated or not. One that holds only unsent drafts or our own notes is left out.
pub fn open_threads<'a>(facts: &'a PrFacts, policy: &Policy) -> Vec<OpenThread<'a>> {
    conversations(facts)
        .into_iter()
        .filter(|conversation| !conversation.is_resolved)
        .map(|conversation| OpenThread {
            thread: conversation.thread,
            first: conversation.comments.first().copied(),
            standing: conversation.standing(facts, policy),
        })
        .collect()
}

/// A thread with its published comments, in order.
pub(crate) struct Conversation<'a> {
    pub(crate) thread: &'a Thread,
    pub(crate) comments: Vec<&'a Activity>,
    /// The forge's word, unless our side's last word in it is that it was resolved too soon.
    pub(crate) is_resolved: bool,
}

pub(crate) fn conversations(facts: &PrFacts) -> Vec<Conversation<'_>> {
    let mut by_thread: HashMap<&str, Vec<&Activity>> = HashMap::new();
    for entry in facts.activity.seen() {
        if let Some(thread) = &entry.thread_id {
            by_thread.entry(thread).or_default().push(entry);
        }
    }
    let conversations = facts.threads.seen().iter().filter_map(|thread| {
        let mut comments = by_thread.remove(thread.id.as_str()).unwrap_or_default();
        let was_unread = comments.is_empty();
        // Our own notes on the diff ask for nothing, but whatever is said to them may.
        let is_note = |it: &Activity| is_ours(facts, it) && marker::is_note(facts.number, &it.body);
        comments.retain(|comment| !comment.is_draft() && !is_note(comment));
        let our_last = comments.iter().rfind(|comment| is_ours(facts, comment));
        let is_resolved = thread.is_resolved
            && our_last.is_none_or(|last| !marker::is_reopening(facts.number, &last.body));
        (was_unread || !comments.is_empty()).then_some(Conversation {
            thread,
            comments,
            is_resolved,
        })
    });
    conversations.collect()
}

impl<'a> Conversation<'a> {
    pub(crate) fn standing(&self, facts: &PrFacts, policy: &Policy) -> Standing {
        let Some(first) = self.comments.first() else { return Standing::Unanswered };
        let waiting = self.waiting(facts, policy);
        if waiting.is_empty() {
            let is_settled = facts.repository.cannot_resolve_threads
                && policy.is_by_bot(first)
                && !self.is_disputed(facts, policy);
            if is_settled { Standing::Settled } else { Standing::Answered }
        } else if waiting
            .iter()
            .all(|comment| is_dismissed(comment) || is_stateless(facts, comment))
        {
            Standing::Stranger
        } else if policy.trusts(first) && waiting.iter().any(|comment| policy.trusts(comment)) {
            Standing::Unanswered
        } else {
            Standing::Stranger
        }
    }

    /// The comments that still want an answer.
    pub(crate) fn waiting(&self, facts: &PrFacts, policy: &Policy) -> Vec<&'a Activity> {
        let Some(&first) = self.comments.first() else { return Vec::new() };
        let mut asks = vec![first];
        let mut answer = None;
        for (place, &comment) in self.comments.iter().enumerate().skip(1) {
            let is_asker = asks.last().is_some_and(|ask| share_author(ask, comment));
            let is_marked = marker::words(facts.number, &comment.body, marker::REPLY).is_some();
            if is_drovers(facts, comment) && !is_marked {
                continue;
            }
            if is_ours(facts, comment) && (is_marked || !is_asker) {
                answer = Some((place, asks.len()));
            } else {
                asks.push(comment);
            }
        }
        let mut waiting = asks.clone();
        if let Some((place, asked)) = answer {
            waiting = self.overtaken(facts, place, &asks[..asked]);
            waiting.extend(&asks[asked..]);
        }
        // A bot that takes its finding back withdraws its own words up to there, and nobody else's.
        let last_withdrawal = waiting.iter().rposition(|comment| withdraws(comment, first, policy));
        (waiting.into_iter().enumerate())
            .filter(|(place, comment)| {
                Some(*place) > last_withdrawal || !share_author(comment, first)
            })
            .map(|(_, comment)| comment)
            .collect()
    }

    /// Whether Drover's last reply pushed back on a grave finding that its bot has not taken back.
    pub(crate) fn is_disputed(&self, facts: &PrFacts, policy: &Policy) -> bool {
        let ours = self.comments.iter().rev().filter(|comment| is_ours(facts, comment));
        let mut replies =
            ours.filter_map(|it| marker::words(facts.number, &it.body, marker::REPLY));
        replies.next().is_some_and(|words| words.contains(&marker::DISPUTED))
            && !self.is_withdrawn(facts, policy)
    }

    /// Whether its bot has taken it back, by an edit or with its last word.
    pub(crate) fn is_withdrawn(&self, facts: &PrFacts, policy: &Policy) -> bool {
        let Some(first) = self.comments.first() else { return false };
        let last =
            self.comments.iter().rfind(|it| share_author(it, first) && !is_drovers(facts, it));
        last.into_iter().chain([first]).any(|comment| withdraws(comment, first, policy))
    }

    /// The digest of what a reply after `count` comments answers.
    pub(crate) fn digest(&self, count: usize) -> String {
        let bodies = self.comments.iter().take(count).map(|comment| comment.body.as_str());
        marker::digest(bodies.filter(|body| !marker::is_signed(body)))
    }

    /// Those of `asks` that the answer at `place` cannot have read as they now stand.
    fn overtaken(&self, facts: &PrFacts, place: usize, asks: &[&'a Activity]) -> Vec<&'a Activity> {
        let answer = self.comments[place];
        let read = marker::words(facts.number, &answer.body, marker::REPLY).unwrap_or_default();
        let edited = asks.iter().copied().filter(|ask| ask.edited_at.is_some());
        let edited_since: Vec<_> = edited.clone().filter(|ask| ask.edited_at > answer.at).collect();
        match read.first() {
            None => edited_since,
            Some(read) if *read == self.digest(place) => Vec::new(),
            Some(_) if !edited_since.is_empty() => edited_since,
            // Times are whole seconds, and a comment can land between our reading and our reply.
            Some(_) => {
                let unedited_last = asks.last().filter(|ask| ask.edited_at.is_none());
                edited.chain(unedited_last.copied()).collect()
            }
        }
    }
}

/// Whether `comment` takes back the finding that a bot made in `first`.
fn withdraws(comment: &Activity, first: &Activity, policy: &Policy) -> bool {
    let rules = policy.agent_behind(first).into_iter().chain([&*COMMON]);
    let says_so = || {
        let text = Text::new(&comment.body);
        rules.into_iter().any(|rules| any_in_prose(&rules.withdrawn, &text))
    };
    policy.is_by_bot(first) && share_author(comment, first) && says_so()
}
