//! What a departure from the merge queue means.

use std::time::Duration;

use drover_classify::{CheckPolicy, Outcome, read_checks, says_hold};
use drover_facts::{Change, PrFacts, RemovalReason, Time, build};
use drover_forge::QueueRemoval;
use drover_gate::Judgement;

use crate::status::Status;

/// A hold that comes just before an entry is read only after it.
const HOLD_UNSEEN: Duration = Duration::from_mins(1);

/// Why a ready head must not enter the queue: a person took it out, or it has had its second try.
pub(crate) fn bar_to_entry(removals: &[QueueRemoval]) -> Option<(Status, String)> {
    let (status, detail) = departure(removals.last()?);
    match removals.iter().filter(|removal| is_ejection(removal)).count() {
        _ if !is_ejection(removals.last()?) => Some((status, detail)),
        ..=1 => None,
        times => {
            let detail = format!("{detail}; that is {times} times at this head, so push a fix");
            Some((Status::Blocked, detail))
        }
    }
}

/// The status of a pull request that has just left the queue, and why it left.
pub(crate) fn departure(removal: &QueueRemoval) -> (Status, String) {
    let reason = removal.reason.as_ref().map_or("no reason given", RemovalReason::as_str);
    let failing = failing_checks(removal);
    let ejected = match failing.as_str() {
        "" => format!("ejected from the merge queue ({reason})"),
        names => format!("ejected from the merge queue ({reason}); failing in its group: {names}"),
    };
    match removal.reason {
        // The entry goes before the pull request's state follows.
        Some(RemovalReason::Merged) => {
            (Status::Waiting, "the queue has merged it, and the forge has yet to say so".into())
        }
        Some(RemovalReason::Manual) => {
            let who = removal.actor.as_ref().map_or("a person", |actor| &actor.login);
            (
                Status::Blocked,
                format!("{who} took it out of the merge queue; ask them before it goes back"),
            )
        }
        Some(RemovalReason::MergeConflict) => (Status::Conflict, ejected),
        Some(RemovalReason::FailedChecks | RemovalReason::ChecksTimedOut) => (Status::Red, ejected),
        _ if !failing.is_empty() => (Status::Red, ejected),
        _ => (Status::Blocked, ejected),
    }
}

/// Whether it was taken out by hand after a hold was placed during its stay, or just before.
/// One from before the `previous` removal has been obeyed already.
pub(crate) fn follows_a_hold(
    removal: &QueueRemoval,
    previous: Option<Time>,
    judgement: &Judgement,
) -> bool {
    let (facts, holds) = (&judgement.facts, &judgement.settings.readiness.holds);
    let is_holding =
        |change: &Change| matches!(change, Change::Labeled(name) if holds.holds_label(name));
    let labels = facts.timeline.seen().iter().filter(|it| is_holding(&it.change)).map(|it| it.at);
    let words = facts
        .activity
        .seen()
        .iter()
        .filter(|it| says_hold(&it.body))
        .filter_map(|it| it.edited_at.or(it.at));
    let stay = removal
        .enqueued_at
        .zip(removal.at)
        .filter(|_| removal.reason == Some(RemovalReason::Manual));
    let mut placed = labels.chain(words).filter(|at| Some(*at) > previous);
    stay.is_some_and(|(from, to)| placed.any(|at| (from - HOLD_UNSEEN..=to).contains(&at)))
}

fn is_ejection(removal: &QueueRemoval) -> bool {
    !matches!(removal.reason, Some(RemovalReason::Merged | RemovalReason::Manual))
}

fn failing_checks(removal: &QueueRemoval) -> String {
    let group = build!(PrFacts { checks: removal.group_checks.clone() });
    let reading = read_checks(
        &group,
        &CheckPolicy::default(),
        &Default::default(),
        removal.at.unwrap_or_default(),
    );
    let failing = reading.with(Outcome::Failed).map(|check| match &check.url {
        Some(url) => format!("{} {url}", check.name),
        None => check.name.clone(),
    });
    failing.collect::<Vec<_>>().join(", ")
}
