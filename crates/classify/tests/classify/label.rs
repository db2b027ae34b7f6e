//! A label as the authority to merge.

use drover_classify::{ReadinessOptions, assess};
use drover_facts::{PrFacts, build, parse_time};
use serde_json::{Value, json};

/// The blockers of a green pull request at `head` that was labelled at second 10.
fn blockers(label: &str, pushes: Value) -> String {
    let facts = json!({
        "headSha": "head", "mergeable": "mergeable", "checks": {"rollup": "success"}, "labels": [label], "pushes": pushes,
        "timeline": [{"change": {"labeled": label}, "at": "2026-03-01T09:30:10Z"}],
    });
    let options = build!(ReadinessOptions { authority_label: Some("automerge".into()) });
    let readiness = assess(
        &PrFacts::from_json(&facts.to_string()).unwrap(),
        &options,
        parse_time("2026-03-01T10:00:00Z").unwrap(),
    );
    Vec::from_iter(readiness.blockers.iter().map(|it| format!("{} {}", it.code, it.needs)))
        .join(", ")
}

#[test]
fn it_covers_the_head_that_it_was_put_on_and_our_updates_of_that() {
    let push = |second: u32, head: &str, is_ours: bool| json!({"at": format!("2026-03-01T09:30:{second:02}Z"), "head": head, "isOurUpdate": is_ours});
    let first = push(1, "first", false);
    for (label, pushes, expected) in [
        ("automerge", json!([first, push(9, "head", false)]), ""),
        ("AutoMerge", json!([push(10, "head", false)]), ""),
        ("automerge", json!([first, push(20, "next", true), push(30, "head", true)]), ""),
        ("automerge", json!([first, push(10, "head", false)]), "held person"),
        ("automerge", json!([first, push(11, "head", false)]), "held person"),
        (
            "automerge",
            json!([first, push(20, "next", false), push(30, "head", true)]),
            "held person",
        ),
        ("other", json!([push(1, "head", false)]), "held person"),
        ("automerge", json!([first]), "incomplete wait"),
        ("automerge", json!({"unknown": "a timeout"}), "incomplete wait"),
    ] {
        assert_eq!(blockers(label, pushes.clone()), expected, "{label} {pushes}");
    }
}
