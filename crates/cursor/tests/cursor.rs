//! The cursor's rules, and its file.
#![cfg(test)]

use std::fs;

use drover_cursor::{Cursor, CursorFile};
use drover_facts::{Activity, ActivityKind, PrFacts, PrNumber, ReviewState, Time, build};
use serde_json::{Value, json};

fn time(second: u32) -> Time {
    format!("2026-03-01T09:00:{second:02}Z").parse().unwrap()
}

fn comment(id: &str, second: u32) -> Activity {
    build!(Activity { id: id.into(), at: Some(time(second)), body: format!("text {id}") })
}

fn pr(activity: &[Activity]) -> PrFacts {
    build!(PrFacts { activity: activity.to_vec().into() })
}

fn cursor(file: Value) -> Cursor {
    serde_json::from_value(file).unwrap()
}

/// One call: the ids that are new, after which the cursor has advanced and been stored.
fn look(cursor: &mut Cursor, facts: &PrFacts) -> Vec<String> {
    let published = facts.activity.seen().iter().filter(|entry| !entry.is_draft());
    let new = published.filter(|entry| cursor.is_new(entry)).map(|entry| entry.id.clone());
    let new = new.collect();
    cursor.advance(facts, &[], time(59));
    *cursor = serde_json::from_value(serde_json::to_value(&cursor).unwrap()).unwrap();
    new
}

#[test]
fn the_first_look_reports_everything_and_the_second_nothing() {
    let (mut cursor, facts) = (Cursor::default(), pr(&[comment("a", 1), comment("b", 2)]));
    assert_eq!(look(&mut cursor, &facts), ["a", "b"]);
    assert_eq!(look(&mut cursor, &facts), [""; 0]);

    let file = serde_json::to_value(cursor).unwrap();
    assert_eq!(file["last_seen_comment_at"], "2026-03-01T09:00:02Z");
    assert_eq!(file["last_invoked_at"], "2026-03-01T09:00:59Z");
    assert_eq!(file["self_posted_at"], json!([]));
}

#[test]
fn a_comment_of_the_same_second_and_one_published_late_are_each_reported_once() {
    let mut draft = comment("draft", 1);
    draft.review_state = Some(ReviewState::Pending);
    let mut cursor = Cursor::default();
    assert_eq!(look(&mut cursor, &pr(&[draft, comment("a", 5)])), ["a"]);

    let later = pr(&[comment("draft", 1), comment("a", 5), comment("b", 5)]);
    assert_eq!(look(&mut cursor, &later), ["draft", "b"]);
    assert_eq!(look(&mut cursor, &later), [""; 0]);
}

#[test]
fn a_strangers_comment_in_the_second_of_our_own_is_reported() {
    let mut cursor = Cursor::default();
    cursor.record_post(&comment("ours", 7));
    assert_eq!(look(&mut cursor, &pr(&[comment("ours", 7), comment("theirs", 7)])), ["theirs"]);
}

#[test]
fn pr_checks_own_file_is_read_by_its_times_in_any_zone() {
    let mut cursor = cursor(json!({
        "last_seen_comment_at": "2026-03-01T10:00:02+01:00",
        "self_posted_at": ["2026-03-01T09:00:04.000+00:00"],
    }));
    let facts = pr(&[comment("a", 1), comment("b", 2), comment("c", 3), comment("ours", 4)]);
    assert_eq!(look(&mut cursor, &facts), ["c"]);
    assert_eq!(look(&mut cursor, &facts), [""; 0]);
    let file = serde_json::to_value(cursor).unwrap();
    assert_eq!(file["self_posted_at"], json!(["2026-03-01T09:00:04.000+00:00"]));
}

#[test]
fn a_read_with_a_gap_neither_loses_nor_repeats_a_comment() {
    let mut cursor = cursor(json!({ "last_seen_comment_at": "2026-03-01T09:00:01Z" }));
    let mut partial = pr(&[comment("c", 3)]);
    partial.activity.mark_unknown("a page failed");
    assert_eq!(look(&mut cursor, &partial), ["c"]);
    assert_eq!(cursor_time(&cursor), "2026-03-01T09:00:01Z");
    assert_eq!(look(&mut cursor, &pr(&[comment("a", 1), comment("b", 2), comment("c", 3)])), ["b"]);
}

#[test]
fn a_held_comment_stays_new_and_the_time_waits_for_it() {
    let (mut cursor, facts) = (Cursor::default(), pr(&[comment("bot", 1), comment("held", 2)]));
    cursor.advance(&facts, &[&facts.activity.seen()[1]], time(9));
    assert_eq!(cursor_time(&cursor), Value::Null);
    assert_eq!(look(&mut cursor, &facts), ["held"]);
}

fn cursor_time(cursor: &Cursor) -> Value {
    serde_json::to_value(cursor).unwrap()["last_seen_comment_at"].take()
}

#[test]
fn entries_of_other_kinds_or_with_no_id_are_told_apart() {
    let of_kind = |kind| build!(Activity { id: "1".into(), at: Some(time(1)), kind });
    let mut cursor = Cursor::default();
    look(&mut cursor, &pr(&[of_kind(ActivityKind::Comment), comment("", 1)]));
    assert!(cursor.is_new(&of_kind(ActivityKind::Review)));
    assert!(cursor.is_new(&of_kind(ActivityKind::ReviewComment)));
    assert!(cursor.is_new(&comment("", 2)));
    assert!(!cursor.is_new(&comment("", 1)));
}

#[test]
fn a_post_whose_reply_was_lost_is_found_again_and_an_earlier_copy_is_not() {
    let ours = |id: &str| build!(Activity { id: id.into(), body: "Done".into(), by_viewer: true });
    let mut cursor = Cursor::default();
    cursor.begin_post(&pr(&[ours("earlier")]), "Done\r\n");
    assert!(cursor.is_posting("Done"));

    let facts = pr(&[ours("earlier"), comment("other", 1), ours("lost")]);
    assert_eq!(cursor.arrivals(&facts, "Done"), [&ours("lost")]);
    assert!(!cursor.is_new(&ours("lost")));

    cursor.end_post("Done");
    assert!(!cursor.is_posting("Done"));
    assert!(cursor.arrivals(&facts, "Done").is_empty());
}

#[test]
fn any_file_opens_and_keys_that_we_do_not_know_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("7.json");

    fs::write(&path, "{ not json").unwrap();
    let file = CursorFile::open(folder.path(), PrNumber(7)).unwrap();
    assert!(file.damage().unwrap().contains("7.json is malformed"));
    assert_eq!(file.cursor, Cursor::default());
    drop(file);

    fs::write(&path, r#"{"version": 99, "self_posted_at": null, "theirs": [1]}"#).unwrap();
    let file = CursorFile::open(folder.path(), PrNumber(7)).unwrap();
    assert_eq!(file.damage(), None);
    file.save().unwrap();
    let saved: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    assert_eq!(saved["theirs"], json!([1]));
}

#[test]
fn a_whole_reading_without_our_latest_post_is_stale_for_a_minute() {
    let (ours, mut cursor) = (comment("ours", 1), Cursor::default());
    cursor.record_post(&ours);
    let unread = build!(PrFacts { activity: drover_facts::Section::unknown("cut off") });

    assert!(cursor.is_ahead_of(&pr(&[]), time(59)));
    assert!(!cursor.is_ahead_of(&pr(&[]), time(1) + std::time::Duration::from_mins(1)));
    assert!(!cursor.is_ahead_of(&pr(&[ours]), time(59)));
    assert!(!cursor.is_ahead_of(&unread, time(59)));
}

#[test]
fn only_our_own_comment_with_those_very_words_is_taken_for_a_post_in_doubt() {
    let by =
        |by_viewer, body: &str| build!(Activity { id: "1".into(), body: body.into(), by_viewer });
    let mut cursor = Cursor::default();
    cursor.begin_post(&pr(&[]), "Done");
    assert!(!cursor.is_new(&by(true, "Done")));
    assert!(cursor.is_new(&by(false, "Done")) && cursor.is_new(&by(true, "Not done")));
}

#[test]
fn what_was_seen_is_still_seen_once_the_file_is_saved_and_opened_again() {
    let (folder, facts) = (tempfile::tempdir().unwrap(), pr(&[comment("a", 1)]));
    for expected in [&["a"][..], &[]] {
        let mut file = CursorFile::open(folder.path(), PrNumber(7)).unwrap();
        assert_eq!(look(&mut file.cursor, &facts), expected);
        file.save().unwrap();
    }
}
