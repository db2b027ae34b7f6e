//! Snapshots, fingerprints and deltas.

use drover_classify::{ReadinessOptions, assess};
use drover_facts::{PrFacts, Section, Time};
use drover_watch::{Delta, Snapshot, fingerprint};
use serde_json::{Value, json};

#[test]
fn order_and_repeats_in_arrays_do_not_count() {
    let (left, right) = (json!({ "a": [2, 1, 1], "b": 0 }), json!({ "b": 0, "a": [1, 2] }));
    assert_eq!(fingerprint(&left), fingerprint(&right));
    assert!(Delta::between(&left, &right).is_empty());
    assert_ne!(fingerprint(&left), fingerprint(&json!({ "a": [1], "b": 0 })));
    assert!(fingerprint(&json!({})).starts_with("44136fa355b3678a"), "the SHA-256 of {{}}");
}

#[test]
fn changes_are_pointers_and_the_broadest_come_first() {
    let previous = json!({ "checks": { "ci/a~b": "pending" }, "state": "open" });
    let delta = Delta::between(&previous, &json!({ "checks": {}, "state": "merged" }));
    let changes = json!([
        { "path": "/state", "previous": "open", "current": "merged" },
        { "path": "/checks/ci~1a~0b", "previous": "pending", "current": null },
    ]);
    assert_eq!(json!(delta), json!({ "changes": changes }));
}

#[test]
fn a_long_delta_says_how_much_it_leaves_out() {
    let many: Value = (0..1000).map(|job| (format!("job-{job}"), "passed")).collect();
    let delta = Delta::between(&json!({}), &many);
    assert_eq!((delta.changes.len(), delta.omitted), (30, 970));
}

#[test]
fn a_section_that_could_not_be_read_is_no_change() {
    let whole = r#"{"mergeable": "mergeable", "checks": {"failing": ["build"]},
        "threads": [{"id": "T1"}], "activity": [{"author": "maya", "body": "Why?"}]}"#;
    let whole = PrFacts::from_json(whole).unwrap();
    let snapshot = |facts: &PrFacts, last| {
        Snapshot::of(facts, &assess(facts, &ReadinessOptions::default(), Time::default()), last)
    };
    let last = snapshot(&whole, None);
    let gaps: [fn(&mut PrFacts); 3] = [
        |facts| facts.checks.rows = Section::unknown("timed out"),
        |facts| facts.threads = Section::unknown("timed out"),
        |facts| facts.activity = Section::unknown("timed out"),
    ];
    for gap in gaps {
        let mut facts = whole.clone();
        gap(&mut facts);
        assert_ne!(snapshot(&facts, None), last);
        assert_eq!(snapshot(&facts, Some(&last)), last);
    }
}
