//! Whether a pull request is still the one that was approved.

use drover_facts::{Activity, PrFacts, ReviewState};
use drover_gate::Judgement;
use drover_review::is_signed;

/// How a pull request differs from the judgement that was approved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Difference {
    /// It has another head.
    #[strum(to_string = "its head has moved")]
    Head,
    /// It has another base.
    #[strum(to_string = "it has another base")]
    Base,
    /// It was up to date, so it has been given no turn for an update.
    #[strum(to_string = "it has fallen behind its base")]
    Behind,
    /// It was not ready, so nothing was approved.
    #[strum(to_string = "what held it has only just gone")]
    Unblocked,
    /// Another `sdlc.yaml` governs it.
    #[strum(to_string = "its policy has changed")]
    Policy,
    /// Something was said, edited or taken back. Drover's own notes do not count.
    #[strum(to_string = "its conversation has changed")]
    Conversation,
}

impl Difference {
    /// The first difference, if there is one.
    pub fn between(approved: &Judgement, fresh: &Judgement) -> Option<Self> {
        let (before, now) = (&approved.facts, &fresh.facts);
        let has_fallen_behind = approved.readiness.ready && !fresh.readiness.ready;
        let changes = [
            (Self::Head, before.head_sha != now.head_sha),
            (Self::Base, before.base_ref != now.base_ref),
            (Self::Behind, has_fallen_behind && fresh.readiness.is_ready_once_updated()),
            (
                Self::Unblocked,
                fresh.readiness.is_ready_once_updated()
                    && !approved.readiness.is_ready_once_updated(),
            ),
            (Self::Policy, before.policy != now.policy),
            (Self::Conversation, said(before) != said(now)),
        ];
        changes.into_iter().find_map(|(change, is_so)| is_so.then_some(change))
    }
}

fn said(facts: &PrFacts) -> Vec<(&str, &str, Option<&ReviewState>)> {
    let is_our_note = |entry: &Activity| entry.by_viewer && is_signed(&entry.body);
    let entries = facts.activity.seen().iter().filter(|entry| !is_our_note(entry));
    let mut said: Vec<_> =
        entries.map(|it| (it.id.as_str(), it.body.as_str(), it.review_state.as_ref())).collect();
    said.sort_by_key(|(id, body, _)| (*id, *body));
    said
}
