//! What is so of a pull request. It is worked out from the model, never from facts or by Drover.

use super::pull::{Author, Departure, Entry, Id, Place, Pull, Run, points};
use crate::event::{Conclusion, Reviewer};
use crate::history::Setting;

/// Opens the fixer's reason for putting a point off.
pub(crate) const DEFERRAL: &str = "It can wait.";
/// The comments that place and lift a hold.
pub(crate) const STOP: &str = "Please don't merge this yet.";
pub(crate) const GO: &str = "/unhold";

/// Why it may not merge, if it may not.
pub(crate) fn obstacle(pull: &Pull, setting: Setting) -> Option<&'static str> {
    let verdict = pull.verdict();
    let obstacles = [
        (!pull.is_open(), "it was not open"),
        (pull.is_draft, "it was a draft"),
        (pull.conflicts, "it conflicted"),
        (pull.parent.is_some(), "it stood on another branch"),
        (pull.behind > 0 && !setting.has_queue && !setting.has_train, "it was behind"),
        (!pull.standing_runs().all(Run::is_green), "CI had not passed"),
        (pull.threads.iter().any(|thread| !thread.is_resolved), "a thread was open"),
        (verdict == Some(Place::ChangeRequest), "changes were requested"),
        (verdict.is_none() && setting.needs_approval, "it lacked an approval"),
    ];
    obstacles.into_iter().find_map(|(is_so, obstacle)| is_so.then_some(obstacle))
}

/// Whether a job really ran and passed, at its head and against its base.
pub(crate) fn is_tested(pull: &Pull) -> bool {
    let is_on_base = |run: &Run| run.is_stacked == pull.parent.is_some();
    pull.standing_runs().any(|run| run.result() == Some(Conclusion::Success) && is_on_base(run))
}

/// Whether a run has failed that would have failed on any base.
pub(crate) fn is_red(pull: &Pull) -> bool {
    let is_bad = |conclusion| matches!(conclusion, Conclusion::Failure | Conclusion::Cancelled);
    pull.standing_runs().any(|run| run.has_ended && is_bad(run.conclusion))
}

/// Whether a run has failed only because of the trunk.
pub(crate) fn is_red_by_base(pull: &Pull) -> bool {
    let is_spoilt = |run: &Run| run.result() == Some(Conclusion::Failure);
    !is_red(pull) && pull.standing_runs().any(is_spoilt)
}

/// Whether nothing but CI and its base keeps it from merging.
pub(crate) fn is_in_line(pull: &Pull) -> bool {
    let is_settled = pull.threads.iter().all(|thread| thread.is_resolved)
        && pull.verdict() != Some(Place::ChangeRequest);
    pull.is_open() && !pull.is_draft && is_settled && holds(pull).is_empty()
}

/// The holds that stand.
pub(crate) fn holds(pull: &Pull) -> Vec<Id> {
    // Within one second, a review and a comment have no order.
    let is_lifted = |hold: &Entry| {
        let mut later = pull.entries.iter().filter(|entry| entry.id > hold.id);
        later.any(|it| it.body == GO || (it.place == Place::Approval && it.at > hold.at))
    };
    let comments =
        pull.entries.iter().filter(|it| it.body == STOP && !is_lifted(it)).map(|it| it.id);
    comments.chain(pull.label).chain(pull.title_mark).collect()
}

/// Each trusted point that has no answer in its place, unless its thread is resolved.
pub(crate) fn unanswered(pull: &Pull) -> Vec<(&Entry, Id)> {
    let is_live =
        |place| !pull.threads.iter().any(|it| it.is_resolved && Place::Thread(it.id) == place);
    let trusted = pull.entries.iter().filter(|entry| {
        matches!(entry.author, Author::Reviewer(Reviewer::Bot | Reviewer::Maintainer))
    });
    (trusted.filter(|entry| is_live(entry.place)))
        .flat_map(|entry| points(&entry.body).map(move |point| (entry, point)))
        .filter(|(entry, point)| answers(pull, entry.place, *point).next().is_none())
        .collect()
}

/// Drover's answers to a point that was made in `place`.
pub(crate) fn answers(pull: &Pull, place: Place, point: Id) -> impl Iterator<Item = &Entry> {
    let place = if matches!(place, Place::Thread(_)) { place } else { Place::Conversation };
    ours(pull, place).filter(move |entry| points(&entry.body).any(|it| it == point))
}

pub(crate) fn is_deferred(pull: &Pull, thread: Id) -> bool {
    ours(pull, Place::Thread(thread)).last().is_some_and(|reply| reply.body.contains(DEFERRAL))
}

/// The post of Drover's that `body` would repeat: its one report, or an answer to the same points.
pub(crate) fn first_copy<'a>(pull: &'a Pull, place: Place, body: &str) -> Option<&'a Entry> {
    ours(pull, place).find(|earlier| match points(body).next() {
        None => points(&earlier.body).next().is_none() && ejected(&earlier.body) == ejected(body),
        Some(_) => points(body).all(|point| points(&earlier.body).any(|it| it == point)),
    })
}

/// The head that a train's comment ejects.
pub(crate) fn ejected(comment: &str) -> Option<Id> {
    Id::from_str_radix(comment.strip_prefix("pr-train left this out: ")?.get(..8)?, 16).ok()
}

/// Whether a head has had its two tries in the queue, or a person has taken it out.
pub(crate) fn is_barred(departures: &[Departure]) -> bool {
    let ejections = departures.iter().filter(|it| **it == Departure::Ejected).count();
    ejections >= 2 || departures.contains(&Departure::Dequeued)
}

fn ours(pull: &Pull, place: Place) -> impl Iterator<Item = &Entry> {
    pull.entries.iter().filter(move |entry| entry.author == Author::Drover && entry.place == place)
}
