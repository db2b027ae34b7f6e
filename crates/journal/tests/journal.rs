//! The journal on disk, and its digest.
#![cfg(test)]

use std::fs::{self, File};
use std::io::Write;

use drover_classify::StateGroup::{self, Merged, NeedsPerson, NeedsWork, Waiting};
use drover_facts::PrNumber;
use drover_journal::EntryKind::{self, Refusal, Round, Step, Write as Wrote};
use drover_journal::{Digest, Entry, Journal};

fn entry(number: u32, kind: EntryKind, group: Option<StateGroup>) -> Entry {
    Entry {
        at: chrono::Utc::now(),
        number: Some(PrNumber(number)),
        kind,
        group,
        ..Entry::default()
    }
}

#[test]
fn writers_at_once_lose_nothing_and_a_torn_line_spoils_only_itself() {
    let folder = tempfile::tempdir().unwrap();
    let journal = || Journal::in_folder(folder.path().into());
    journal().record(entry(1, Step, None)).unwrap();
    File::options()
        .append(true)
        .open(folder.path().join("journal.jsonl"))
        .unwrap()
        .write_all(b"{\"version\":1,\"at\":\"20\xe6")
        .unwrap();
    std::thread::scope(|scope| {
        (2..10).for_each(|number| {
            _ = scope.spawn(move || {
                (0..50).for_each(|_| journal().record(entry(number, Wrote, None)).unwrap())
            })
        });
    });
    assert_eq!(journal().entries(|_| true).unwrap().len(), 401);
    assert_eq!(journal().damaged_lines().unwrap(), 1);
}

#[test]
fn a_long_transcript_keeps_its_end_and_a_long_detail_its_start() {
    let folder = tempfile::tempdir().unwrap();
    let journal = Journal::in_folder(folder.path().into());
    let (detail, transcript) = ("語".repeat(2_000), Some("語".repeat(100_000) + "the end"));
    journal.record(Entry { detail, transcript, ..entry(1, Round, None) }).unwrap();
    let [round] = &journal.story(|_| true).unwrap()[..] else { panic!("not one entry") };
    let kept = round.transcript.as_ref().unwrap();
    assert!(
        kept.starts_with("[the first 37863 bytes were not kept]") && kept.ends_with("the end"),
        "{kept:.60}"
    );
    assert_eq!(round.detail.len(), 4095);
}

#[test]
fn version_1_opens_and_a_later_one_asks_for_an_upgrade() {
    let folder = tempfile::tempdir().unwrap();
    let (journal, path) =
        (Journal::in_folder(folder.path().into()), folder.path().join("journal.jsonl"));
    let line = r#"{"version":1,"at":"2026-03-01T09:30:00Z","command":"pr-merge","repository":"github.com/acme/widgets","number":38,"head_sha":null,"kind":"refusal","detail":"held","group":"needs-person"}"#;
    fs::write(&path, line).unwrap();
    assert_eq!(journal.entries(|_| true).unwrap()[0].group, Some(NeedsPerson));
    fs::write(&path, line.replace(":1,", ":2,")).unwrap();
    assert!(journal.entries(|_| true).unwrap_err().to_string().contains("upgrade"));
}

#[test]
fn a_pull_request_stands_where_the_last_run_left_it_until_new_work_begins() {
    for (entries, expected) in [
        (vec![(Refusal, Some(NeedsWork)), (Step, Some(Merged))], Some(Merged)),
        (vec![(Refusal, Some(NeedsPerson)), (Wrote, None)], Some(NeedsPerson)),
        (vec![(Step, Some(Merged)), (Refusal, None)], Some(Merged)),
        (vec![(Step, Some(Waiting)), (Round, None)], None),
        (vec![(Wrote, None)], None),
    ] {
        let entries =
            Vec::from_iter(entries.into_iter().map(|(kind, group)| entry(1, kind, group)));
        assert_eq!(Digest::of(&entries).prs[0].group, expected, "{entries:?}");
    }
}

#[test]
fn a_call_for_a_person_outlasts_another_commands_word_that_there_is_work() {
    let by = |command: &str, group| Entry {
        command: command.to_owned(),
        ..entry(1, Refusal, Some(group))
    };
    for (later, expected) in [
        (by("pr-merge", NeedsWork), NeedsPerson),
        (by("pr-loop", NeedsWork), NeedsWork),
        (Entry { head_sha: Some("new".into()), ..by("pr-merge", NeedsWork) }, NeedsWork),
        (by("pr-merge", Merged), Merged),
    ] {
        assert_eq!(Digest::of(&[by("pr-loop", NeedsPerson), later]).prs[0].group, Some(expected));
    }
}

#[test]
fn a_run_that_left_no_outcome_comes_straight_after_what_needs_a_person() {
    let entries = [
        entry(1, Refusal, Some(NeedsWork)),
        entry(2, Step, None),
        entry(3, Refusal, Some(NeedsPerson)),
    ];
    let groups = Vec::from_iter(Digest::of(&entries).prs.iter().map(|row| row.group));
    assert_eq!(groups, [Some(NeedsPerson), None, Some(NeedsWork)]);
}
