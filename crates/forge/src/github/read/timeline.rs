//! Labels, and what has been done to a pull request.

use drover_facts::{Change, Event, Section};

use super::activity::{actor, reviewer};
use super::nodes::nodes;
use crate::github::wire::{self, EventPageNodes as Node};

pub(super) fn labels(page: Option<wire::LabelPage>) -> Section<Vec<String>> {
    let mut section = Section::default();
    let labels = nodes(page.and_then(|page| page.nodes), &mut section);
    *section.seen_mut() = labels.into_iter().map(|label| label.name).collect();
    section
}

pub(super) fn events(page: wire::EventPage) -> Section<Vec<Event>> {
    let mut section = Section::default();
    let events = nodes(page.nodes, &mut section);
    *section.seen_mut() = events.into_iter().filter_map(event).collect();
    section
}

fn event(node: Node) -> Option<Event> {
    let (change, by, at) = match node {
        Node::BaseRefChangedEvent(it) => {
            (Change::RetargetedFrom(it.previous_ref_name), it.actor, it.created_at)
        }
        Node::AutomaticBaseChangeSucceededEvent(it) => {
            (Change::RetargetedFrom(it.old_base), it.actor, it.created_at)
        }
        Node::ReadyForReviewEvent(it) => (Change::ReadyForReview, it.actor, it.created_at),
        Node::LabeledEvent(it) => (Change::Labeled(it.label.name), it.actor, it.created_at),
        Node::ReviewRequestedEvent(it) => {
            (Change::ReviewRequested(reviewer(it.requested_reviewer?)?), it.actor, it.created_at)
        }
        _ => return None,
    };
    Some(Event::new(change, by.map(actor), at))
}
