//! What others have written between our reading and our answer.

use drover_facts::{Activity, PrFacts, Thread};
use drover_review::AnswerPlan;

use crate::conversation::{Place, is_published};
use crate::turn::Turn;

/// Whether a post of the plan would follow an answer in other words that `judged` did not hold,
/// such as one from another machine.
pub(crate) fn is_forestalled(
    turn: &Turn,
    (judged, live): (&PrFacts, &PrFacts),
    plan: &AnswerPlan,
) -> bool {
    let is_second = |place: Place, body: &str| {
        // In the conversation, an answer is told from our other comments by its heading.
        let is_answer = |it: &Activity| {
            matches!(place, Place::Thread(_)) || it.body.lines().next() == body.lines().next()
        };
        let mut ours = live.activity.seen().iter().filter(|it| it.by_viewer && place.holds(it));
        ours.any(|it| is_answer(it) && !is_published(judged, it))
            && turn.copy_in(live, place, body).is_none()
    };
    plan.comment.as_ref().is_some_and(|body| is_second(Place::Conversation, body))
        || plan.replies.iter().any(|reply| {
            let thread = thread(live, &reply.thread_node_id);
            thread.is_some_and(|thread| is_second(Place::Thread(thread), &reply.body))
        })
}

pub(crate) fn thread<'f>(facts: &'f PrFacts, id: &str) -> Option<&'f Thread> {
    facts.threads.seen().iter().find(|thread| thread.id == id)
}

/// Whether others have added to a thread or edited it. Resolving it would bury their words.
pub(crate) fn has_news(judged: &PrFacts, later: &[Activity], thread: &str) -> bool {
    let of_others = |entries: &[Activity]| -> Vec<String> {
        let entries = entries.iter().filter(|entry| {
            entry.thread_id.as_deref() == Some(thread) && !entry.by_viewer && !entry.is_draft()
        });
        entries.map(|entry| entry.body.clone()).collect()
    };
    let known = of_others(judged.activity.seen());
    of_others(later).iter().any(|body| !known.contains(body))
}
