//! What the pull request's own comments record about asking a reviewer, and dropping it.

use drover_facts::{Activity, ActivityKind, PrFacts, Sha, Time};

use super::head::Arrival;
use crate::authorship::{is_by_pr_author, published};
use crate::marker;
use crate::policy::Policy;

#[derive(Default)]
pub(super) struct Records<'a> {
    /// The first request to review this head.
    pub(super) trigger: Option<&'a Activity>,
    /// When a review of any head was asked for.
    pub(super) asked: Vec<Time>,
    /// The record of going on without it at this head.
    pub(super) drop: Option<&'a Activity>,
}

impl<'a> Records<'a> {
    /// `command` is the reviewer's trigger, which a person may have typed with no marker.
    pub(super) fn read(
        facts: &'a PrFacts,
        policy: &Policy,
        name: &str,
        command: Option<&str>,
    ) -> Self {
        let head = facts.head_sha.as_ref().map(Sha::as_str);
        let arrival = Arrival::of(facts);
        let mut records = Self::default();
        for entry in published(facts).filter(|entry| entry.kind == ActivityKind::Comment) {
            let is_for_head =
                |kind| match marker::words(facts.number, &entry.body, kind)?.as_slice() {
                    [reviewer, commit] if *reviewer == name => Some(Some(*commit) == head),
                    _ => None,
                };
            let is_command =
                command.is_some_and(|command| entry.body.trim().eq_ignore_ascii_case(command));
            let typed = is_command.then(|| arrival.latest.is_some() && entry.at >= arrival.latest);
            let (trigger, drop) =
                (is_for_head(marker::TRIGGER).or(typed), is_for_head(marker::DROPPED));
            if trigger.or(drop).is_none() || !may_record(facts, policy, entry) {
                continue;
            }
            if trigger.is_some() {
                records.asked.extend(entry.at);
            }
            records.trigger = records.trigger.or((trigger == Some(true)).then_some(entry));
            records.drop = records.drop.or((drop == Some(true)).then_some(entry));
        }
        records
    }
}

/// A drop lifts a gate, so opening the pull request is not enough to record one.
fn may_record(facts: &PrFacts, policy: &Policy, entry: &Activity) -> bool {
    entry.by_viewer
        || (policy.trusts(entry) && (!policy.is_by_bot(entry) || is_by_pr_author(facts, entry)))
}
