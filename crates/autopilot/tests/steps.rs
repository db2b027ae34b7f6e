//! The state machine's order of priorities.
#![cfg(test)]

use drover_autopilot::{LoopPolicy, Permissions, Reading, Record, Step, next_step};
use drover_facts::{PrFacts, Time};
use drover_review::Policy;
use serde_json::{Value, json};

/// The step for a ready pull request once `changes` have replaced its keys.
fn step(changes: &[&Value], reviewers: &[&str], powers: &Permissions) -> String {
    let now: Time = "2026-03-01T12:00:00Z".parse().unwrap();
    let mut facts = json!({
        "headSha": "aaaaaaaa", "author": "sam", "mergeable": "mergeable", "updatedAt": now,
        "headCommittedAt": now, "checks": {"rollup": "success"},
    });
    for (key, value) in changes.iter().flat_map(|change| change.as_object().unwrap()) {
        facts[key] = value.clone();
    }
    let mut terms = LoopPolicy::default();
    let names: Vec<_> = reviewers.iter().map(|name| (*name).to_owned()).collect();
    terms.gate.review = Policy::default().with_reviewers(&names).unwrap();
    let reading = Reading::new(PrFacts::from_json(&facts.to_string()).unwrap(), terms, now);
    match next_step(&reading, &Record::default(), powers, now) {
        Step::Fix(task) => format!("fix {:?} {}", task.kind, task.findings.len()),
        Step::HandOver(task) => format!("hand over {:?}", task.kind),
        Step::Stop(stop) => stop.guard.to_string(),
        Step::Ask(name, _) => format!("ask {name}"),
        other => format!("{other:?}"),
    }
}

fn red() -> Value {
    json!({"checks": {"failing": ["test"]}})
}

fn reviewed(association: &str) -> Value {
    json!({
        "threads": [{"id": "T1", "location": {"path": "a.rs", "line": 1}}],
        "activity": [{"kind": "review-comment", "threadId": "T1", "author": "maya",
                      "association": association, "body": "Close the pool."}],
    })
}

#[test]
fn the_first_rule_that_applies_wins() {
    let (red, finding, stranger) = (red(), reviewed("member"), reviewed("none"));
    let (conflict, unknown) =
        (json!({"mergeable": "conflicting"}), json!({"mergeable": "unknown"}));
    let (pending, draft) = (json!({"checks": {"rollup": "pending"}}), json!({"isDraft": true}));
    let (behind, trailing) = (json!({"behind": 2}), json!({"branchSha": "bbbbbbbb"}));
    let (merged, closed) = (json!({"state": "merged"}), json!({"state": "closed"}));
    let old =
        json!({"updatedAt": "2026-01-01T00:00:00Z", "headCommittedAt": "2026-01-01T00:00:00Z"});
    let unapproved = json!({"reviewDecision": "review_required"});
    let rows: [(&[&Value], &[&str], &str); 20] = [
        (&[], &[], "Land"),
        (&[&behind], &[], "Land"),
        (&[&behind, &pending], &[], "Wait"),
        (&[&behind, &unapproved], &[], "Wait"),
        (&[&merged, &red], &[], "CloseOut"),
        (&[&closed, &red], &[], "HandOff"),
        (&[&trailing, &red], &[], "Settle"),
        (&[&unknown, &red], &[], "Settle"),
        (&[&unknown, &old], &[], "HandOff"),
        (&[&conflict, &red, &finding], &[], "fix Conflict 0"),
        (&[&red, &finding], &[], "fix Ci 1"),
        (&[&red, &finding], &["coderabbit"], "fix Ci 0"),
        (&[&finding], &["coderabbit"], "Wait"),
        (&[&finding], &["codex"], "ask codex"),
        (&[&finding], &["human:kim"], "fix Review 1"),
        (&[], &["human:kim"], "ask human:kim"),
        (&[&finding, &pending, &draft], &[], "fix Review 1"),
        (&[&draft, &pending], &[], "Wait"),
        (&[&draft], &[], "HandOff"),
        (&[&stranger], &[], "HandOff"),
    ];
    let able = Permissions { is_ours: true, has_fixer: true, ..Default::default() };
    for (changes, reviewers, expected) in rows {
        assert_eq!(step(changes, reviewers, &able), expected, "{changes:?} {reviewers:?}");
    }
}

#[test]
fn work_is_done_only_with_the_power_to_do_it() {
    for (is_ours, has_fixer, is_actions_token, expected) in [
        (true, true, false, "fix Ci 0"),
        (true, false, false, "hand over Ci"),
        (false, true, false, "hand over Ci"),
        (true, true, true, "actions-token"),
    ] {
        let powers = Permissions { is_ours, has_fixer, is_actions_token, ..Default::default() };
        assert_eq!(step(&[&red()], &[], &powers), expected);
    }
    assert_eq!(step(&[], &["codex"], &Permissions::default()), "Wait", "a bystander asks nobody");
}
