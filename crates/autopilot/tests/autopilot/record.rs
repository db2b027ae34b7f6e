//! The record in the loop's comment.

use drover_autopilot::Record;
use drover_facts::PrFacts;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// Words that no compression shortens much.
fn noise(seed: usize, lines: usize) -> String {
    (0..lines).map(|line| format!("{:x}", Sha256::digest(format!("{seed} {line}")))).collect()
}

fn round(stage: &str, findings: usize, reply: impl Fn(usize) -> String) -> Value {
    let row = |key: usize| {
        let path =
            format!("services/billing/src/main/java/com/acme/invoices/export/Part{key}.java");
        json!({"dedup_key": format!("{path}:{key}:{:.40}", noise(key, 1)), "path": path,
               "reviewer": "coderabbitai", "verdict": "fixed", "commit_sha": noise(key + 1, 1)[..40],
               "reply_draft": reply(key), "read": noise(key + 2, 1)[..12]})
    };
    json!({"kind": "review", "from": "a", "failing": [], "findings": findings,
           "rows": Vec::from_iter((0..findings).map(row)), "stage": stage})
}

fn record(rounds: Vec<Value>) -> Record {
    serde_json::from_value(json!({ "rounds": rounds })).unwrap()
}

fn posted(record: &Record, by_viewer: bool) -> Record {
    let body = drover_review::note_on(drover_facts::PrNumber(38), "loop", &record.line());
    assert!(body.len() < 48_200, "{}", body.len());
    let facts =
        json!({"number": 38, "activity": [{"author": "sam", "byViewer": by_viewer, "body": body}]});
    Record::of(&PrFacts::from_json(&facts.to_string()).unwrap()).unwrap()
}

#[test]
fn it_is_read_back_from_our_own_comment_only_and_stays_version_1_while_it_fits() {
    let record = record(vec![round("made", 2, |_| "No --> marker\nends it.".into())]);
    assert!(record.line().starts_with("<!-- drover-record:1 "));
    assert_eq!(posted(&record, true), record);
    assert_eq!(posted(&record, false), Record::default());
}

#[test]
fn a_round_of_150_findings_is_kept_whole() {
    let reply = |key| format!("The stream of part {key} is now closed on every path. ").repeat(6);
    let record = record(vec![round("made", 150, reply)]);
    assert_eq!(posted(&record, true), record);
}

#[test]
fn finished_rounds_give_way_to_the_answers_that_are_still_owed() {
    let rounds = ["done", "done", "made"].map(|stage| round(stage, 150, |key| noise(key, 5)));
    let read = posted(&record(rounds.into()), true);
    assert_eq!((read.rounds().len(), read.rounds()[2].rows.len()), (3, 150));
}

#[test]
fn any_round_fits_and_still_counts() {
    let read = posted(&record(vec![round("made", 1200, |_| String::new())]), true);
    assert!(read.rounds()[0].findings == 1200 && read.rounds()[0].rows.len() > 150);
}
