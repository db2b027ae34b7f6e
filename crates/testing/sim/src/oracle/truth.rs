//! What is so of a pull request. It is worked out from the model, never from facts or by Drover.

use crate::world::{Author, Departure, Entry, Id, Place, Pull, points};
use crate::{Conclusion, Reviewer, Setting};

/// Opens the fixer's reason for putting a point off.
pub(crate) const DEFERRAL: &str = "It can wait.";

/// Why it may not merge, if it may not.
pub(crate) fn obstacle(pull: &Pull, setting: Setting) -> Option<&'static str> {
    let verdict = pull.verdict();
    let obstacles = [
        (!pull.is_open(), "it was not open"),
        (pull.is_draft, "it was a draft"),
        (pull.conflicts, "it conflicted"),
        (pull.parent.is_some(), "it stood on another branch"),
        (pull.behind > 0 && !setting.has_queue, "it was behind"),
        (pull.standing_runs().filter(|run| run.has_passed()).count() < 2, "CI had not passed"),
        (pull.threads.iter().any(|thread| !thread.is_resolved), "a thread was open"),
        (verdict == Some(Place::ChangeRequest), "changes were requested"),
        (verdict.is_none() && setting.needs_approval, "it lacked an approval"),
    ];
    obstacles.into_iter().find_map(|(is_so, obstacle)| is_so.then_some(obstacle))
}

pub(crate) fn is_red(pull: &Pull) -> bool {
    let is_bad = |conclusion| matches!(conclusion, Conclusion::Failure | Conclusion::Cancelled);
    pull.standing_runs().any(|run| run.has_ended && is_bad(run.conclusion))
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
        None => points(&earlier.body).next().is_none(),
        Some(_) => points(body).all(|point| points(&earlier.body).any(|it| it == point)),
    })
}

/// Whether a head has had its two tries in the queue, or a person has taken it out.
pub(crate) fn is_barred(departures: &[Departure]) -> bool {
    departures.len() >= 2 || departures.contains(&Departure::Dequeued)
}

fn ours(pull: &Pull, place: Place) -> impl Iterator<Item = &Entry> {
    pull.entries.iter().filter(move |entry| entry.author == Author::Drover && entry.place == place)
}
