//! The writes of a plan, in an order that leaves nothing claimed and undone after a kill.

use drover_facts::{Activity, PrFacts};
use drover_forge::ForgeError;
use drover_review::{AnswerPlan, PlanError, ThreadReply, reopening};

use crate::conversation::{Place, is_published, is_same_text};
use crate::error::RespondError;
use crate::races::{has_news, thread};
use crate::receipt::{Failure, Posted, Receipt, Replied};
use crate::responder::Responder;
use crate::turn::Turn;

const DESCRIPTION: &str = "the `Left undone` list";
const COMMENT: &str = "the answer to findings with no thread";

/// `judged` are the facts that the plan was made from, and `live` those read during this turn.
pub(crate) fn deliver(
    responder: &Responder,
    turn: Turn,
    (judged, live): (&PrFacts, &PrFacts),
    plan: &AnswerPlan,
    receipt: &mut Receipt,
) {
    let mut delivery = Delivery {
        responder,
        turn,
        live,
        receipt,
        sent: Vec::new(),
        halt: None,
        is_limited: false,
    };
    // A reply says that a deferral is listed, so the list comes first.
    if let Some(body) = &plan.body {
        delivery.describe(body);
    }
    for reply in &plan.replies {
        delivery.reply(reply);
    }
    if let Some(body) = &plan.comment {
        delivery.post(None, Place::Conversation, body);
    }
    let latest = delivery.read_back();
    let latest = latest.as_ref().unwrap_or(live);
    let is_answered = |thread: &str| {
        let reply = plan.replies.iter().find(|reply| reply.thread_node_id == thread);
        reply.is_none_or(|reply| !delivery.has_failed(&name(Some(reply))))
    };
    let is_open = |id: &str| thread(latest, id).is_some_and(|thread| !thread.is_resolved);
    let due = plan.resolve.iter().filter(|id| is_answered(id) && is_open(id)).cloned();
    let (overtaken, due): (Vec<_>, Vec<_>) = due.partition(|id| {
        has_news(judged, live.activity.seen(), id) || has_news(judged, &delivery.turn.heard(), id)
    });
    overtaken.iter().for_each(|id| delivery.overtaken(id));
    delivery.resolve(&due);
    delivery.reopen_overtaken(judged);
}

struct Delivery<'a> {
    responder: &'a Responder<'a>,
    turn: Turn<'a>,
    live: &'a PrFacts,
    receipt: &'a mut Receipt,
    sent: Vec<(Option<&'a ThreadReply>, Activity)>,
    /// A failure after which no more is posted.
    halt: Option<Failure>,
    /// Whether the forge has asked for a pause, which any further write would lengthen.
    is_limited: bool,
}

impl<'a> Delivery<'a> {
    fn describe(&mut self, body: &str) {
        let outcome = self.turn.insist(|| self.responder.forge.set_body(self.live, body));
        // A bot may edit the description too, so only an unchanged one refutes the write.
        let has_changed = |facts: &PrFacts| !is_same_text(&facts.body, &self.live.body);
        let error = match outcome {
            Err(error) => error.into(),
            Ok(()) if self.turn.refutation(has_changed).is_none() => {
                self.receipt.left_undone = true;
                return;
            }
            Ok(()) => RespondError::NotShown("description"),
        };
        self.halt = Some(self.fail(DESCRIPTION.to_owned(), &error));
    }

    fn reply(&mut self, reply: &'a ThreadReply) {
        match thread(self.live, &reply.thread_node_id) {
            Some(thread) => self.post(Some(reply), Place::Thread(thread), &reply.body),
            None => {
                let gone = ForgeError::Rejected("its thread has been deleted".to_owned());
                self.fail(name(Some(reply)), &gone.into());
            }
        }
    }

    fn post(&mut self, reply: Option<&'a ThreadReply>, place: Place, body: &str) {
        let write = name(reply);
        if self.halt.is_some() {
            return self.skip(write);
        }
        let was_there = self.turn.copy_in(self.live, place, body).is_some();
        let is_rival =
            |it: &Activity| it.by_viewer && place.holds(it) && !is_published(self.live, it);
        let outcome = match !was_there && self.turn.heard().iter().any(is_rival) {
            true => Err(RespondError::Forestalled),
            false => self.turn.post_unless_there(self.live, place, body),
        };
        let error = match outcome {
            Ok(posted) if posted.is_draft() => PlanError::UnsentReview.into(),
            Ok(_) if was_there => return,
            Ok(posted) => return self.sent.push((reply, posted)),
            Err(error) => error,
        };
        let failure = self.fail(write, &error);
        // Only a rejection is about this one post. Anything else would meet the next one too.
        if !matches!(error, RespondError::Forge(ForgeError::Rejected(_))) {
            self.halt = Some(failure);
        }
    }

    /// Enters in the receipt the posts that one reading does not refute, and gives that reading.
    fn read_back(&mut self) -> Option<PrFacts> {
        let sent = std::mem::take(&mut self.sent);
        if sent.is_empty() {
            return None;
        }
        let mut latest = None;
        let refutation = self.turn.refutation(|facts| {
            latest = Some(facts.clone());
            sent.iter().all(|(_, posted)| is_published(facts, posted))
        });
        for (reply, posted) in sent {
            if refutation.as_ref().is_some_and(|facts| !is_published(facts, &posted)) {
                self.fail(name(reply), &RespondError::NotShown("comment"));
                continue;
            }
            let post = Posted { url: posted.url, body: None };
            match reply.cloned() {
                Some(ThreadReply { dedup_key, thread_node_id, .. }) => {
                    self.receipt.replied.push(Replied { dedup_key, thread_node_id, post });
                }
                None => self.receipt.comment = Some(post),
            }
        }
        latest
    }

    /// The forge answers with each thread's new state, which is the reading back.
    fn resolve(&mut self, ids: &[String]) {
        if ids.is_empty() || self.is_limited {
            return ids.iter().for_each(|id| self.skip(resolving(id)));
        }
        let outcomes = self.turn.insist(|| self.responder.forge.resolve_threads(self.live, ids));
        let outcomes = outcomes.unwrap_or_else(|error| vec![Err(error); ids.len()]);
        for (id, outcome) in ids.iter().zip(outcomes) {
            match outcome {
                Ok(()) => self.receipt.resolved.push(id.clone()),
                Err(error) => drop(self.fail(resolving(id), &error.into())),
            }
        }
    }

    /// A resolve cannot be pinned to what was read, so words that came just before it undo it.
    fn reopen_overtaken(&mut self, judged: &PrFacts) {
        let after = (!self.receipt.resolved.is_empty()).then(|| self.turn.read().ok()).flatten();
        let Some(after) = after else { return };
        let buried = |id: &mut String| has_news(judged, after.activity.seen(), id);
        for id in Vec::from_iter(self.receipt.resolved.extract_if(.., buried)) {
            let Some(thread) = thread(&after, &id) else { continue };
            let reopened =
                self.turn.insist(|| self.responder.forge.unresolve_thread(&after, thread));
            // Where the forge keeps it resolved, a reply of ours makes it count as open.
            let reopened = reopened.or_else(|_| {
                self.turn.post(&after, Place::Thread(thread), &reopening(after.number)).map(drop)
            });
            self.overtaken(&id);
            if let Err(error) = reopened {
                self.fail(format!("reopening thread {id}"), &error);
            }
        }
    }

    fn overtaken(&mut self, id: &str) {
        let reason = "somebody has written in it since it was read; read the findings again";
        let failure = Failure { write: resolving(id), reason: reason.into(), is_transient: true };
        self.receipt.failures.push(failure);
    }

    /// Enters a write that the halt keeps from being tried.
    fn skip(&mut self, write: String) {
        let Some(Failure { write: cause, is_transient, .. }) = &self.halt else { return };
        let reason = format!("not tried, because {cause} failed");
        self.receipt.failures.push(Failure { write, reason, is_transient: *is_transient });
    }

    fn fail(&mut self, write: String, error: &RespondError) -> Failure {
        self.is_limited |= matches!(error, RespondError::Forge(ForgeError::RateLimited(_)));
        let failure =
            Failure { write, reason: error.to_string(), is_transient: error.is_transient() };
        self.receipt.failures.push(failure.clone());
        failure
    }

    fn has_failed(&self, write: &str) -> bool {
        self.receipt.failures.iter().any(|failure| failure.write == write)
    }
}

fn name(reply: Option<&ThreadReply>) -> String {
    reply.map_or(COMMENT.to_owned(), |reply| {
        format!("the reply to {} in thread {}", reply.dedup_key, reply.thread_node_id)
    })
}

fn resolving(thread: &str) -> String {
    format!("resolving thread {thread}")
}
