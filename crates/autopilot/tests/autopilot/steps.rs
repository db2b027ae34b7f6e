//! The loop's order of priorities.

use drover_autopilot::{LoopOptions, LoopStep, Permissions, Record, next_step};
use serde_json::{Value, json};

use crate::case::now;
use crate::pull::{ABLE, reading, red, reviewed};

fn step(changes: &[&Value], reviewers: &[&str], permissions: &Permissions) -> String {
    let reading = reading(changes, reviewers, permissions.clone());
    match next_step(&reading, &Record::default(), &LoopOptions::default(), now()) {
        LoopStep::Fix(task) => format!("fix {:?} {}", task.kind, task.findings.len()),
        LoopStep::HandOver(task) => format!("hand over {:?}", task.kind),
        LoopStep::Stop(stop) => stop.guard.to_string(),
        LoopStep::Ask(name, _) => format!("ask {name}"),
        other => format!("{other:?}"),
    }
}

fn said(body: &str) -> Value {
    json!({"activity": [{"author": "maya", "association": "member", "body": body, "url": "c/1"}]})
}

#[test]
fn lessening_either_count_is_progress() {
    let reading = reading(&[&red(), &reviewed("member")], &[], ABLE);
    for (counts, is_stuck) in [
        ([(1, 1), (1, 1), (1, 1)], true),
        ([(0, 1), (1, 1), (1, 1)], true),
        ([(2, 0), (1, 1), (1, 1)], false),
        ([(0, 2), (0, 2), (0, 2)], false),
    ] {
        let rounds = counts.map(|(failing, findings)| {
            json!({"kind": "ci", "from": "0", "failing": vec!["test"; failing], "findings": findings,
                   "rows": [], "stage": "done"})
        });
        let record = serde_json::from_value(json!({ "rounds": rounds })).unwrap();
        let step = next_step(&reading, &record, &LoopOptions::default(), now());
        assert_eq!(matches!(step, LoopStep::Stop(_)), is_stuck, "{counts:?}");
    }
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
    let rows: [(&[&Value], &[&str], &str); 25] = [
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
        (&[&draft], &[], "Wait"),
        (&[&said("Do not merge this, it drops a table")], &[], "HandOff"),
        (&[&said("Do not merge this, it drops a table"), &red], &[], "fix Ci 0"),
        (&[&said("Does this drop a table?")], &[], "fix Review 1"),
        (&[&json!({"labels": ["on hold"]})], &[], "HandOff"),
        (&[&json!({"body": "Depends-On: #7"})], &[], "Wait"),
        (&[&stranger], &[], "HandOff"),
    ];
    for (changes, reviewers, expected) in rows {
        assert_eq!(step(changes, reviewers, &ABLE), expected, "{changes:?} {reviewers:?}");
    }
}

#[test]
fn work_is_done_only_with_the_power_to_do_it() {
    for (is_author, has_fixer, is_actions_token, expected) in [
        (true, true, false, "fix Ci 0"),
        (true, false, false, "hand over Ci"),
        (false, true, false, "hand over Ci"),
        (true, true, true, "actions-token"),
    ] {
        let permissions =
            Permissions { is_author, has_fixer, is_actions_token, ..Default::default() };
        assert_eq!(step(&[&red()], &[], &permissions), expected);
    }
    assert_eq!(step(&[], &["codex"], &Permissions::default()), "Wait", "a bystander asks nobody");
}
