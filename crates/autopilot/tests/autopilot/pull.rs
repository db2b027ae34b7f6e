//! Readings of a pull request, told as changes to one that is ready.

use drover_autopilot::{Permissions, Reading};
use drover_facts::PrFacts;
use drover_gate::{GateOptions, Judgement};
use serde_json::{Value, json};

use crate::case::now;

pub(crate) const ABLE: Permissions =
    Permissions { is_author: true, has_fixer: true, is_actions_token: false, quotas: Vec::new() };

/// A ready pull request once `changes` have replaced its keys.
pub(crate) fn reading(changes: &[&Value], reviewers: &[&str], permissions: Permissions) -> Reading {
    let mut facts = json!({
        "number": 38, "headSha": "aaaaaaaa", "author": "sam", "mergeable": "mergeable",
        "updatedAt": now(), "headCommittedAt": now(), "checks": {"rollup": "success"},
    });
    for (key, value) in changes.iter().flat_map(|change| change.as_object().unwrap()) {
        facts[key] = value.clone();
    }
    let reviewers = reviewers.iter().map(|name| (*name).to_owned()).collect();
    let options = GateOptions { reviewers, ..Default::default() };
    let facts = PrFacts::from_json(&facts.to_string()).unwrap();
    Reading::new(Judgement::of_saved(facts, &options, now()).unwrap(), permissions)
}

pub(crate) fn red() -> Value {
    json!({"checks": {"failing": ["test"]}})
}

pub(crate) fn reviewed(association: &str) -> Value {
    json!({
        "threads": [{"id": "T1", "location": {"path": "a.rs", "line": 1}}],
        "activity": [{"kind": "review-comment", "threadId": "T1", "author": "maya",
                      "association": association, "reviewState": "commented", "body": "Close the pool."}],
    })
}
