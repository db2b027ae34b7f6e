//! State files, on a real file system.
#![cfg(test)]

use std::fs;
use std::time::Duration;

use drover_store::{Locked, StoreError, Stored, Versioned, create_ignored_folder};
use serde::{Deserialize, Serialize};

const PATIENT: Duration = Duration::from_secs(60);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Counter {
    count: u32,
}

impl Versioned for Counter {
    const VERSION: u64 = 2;
}

fn read(text: &str) -> Result<Stored<Counter>, StoreError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("counter.json");
    fs::write(&path, text).unwrap();
    Locked::acquire(path, PATIENT).unwrap().read()
}

#[test]
fn many_writers_at_once_lose_no_update() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("not/yet/there.json");
    let increment = || {
        let file = Locked::acquire(&path, PATIENT).unwrap();
        let count = match file.read::<Counter>().unwrap() {
            Stored::Found(counter) => counter.count,
            Stored::Missing => 0,
            Stored::Damaged(reason) => panic!("torn file: {reason}"),
        };
        file.write(&Counter { count: count + 1 }).unwrap();
    };
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(increment);
        }
    });
    assert_eq!(fs::read_to_string(path).unwrap(), "{\n  \"version\": 2,\n  \"count\": 16\n}\n");
}

#[test]
fn a_lock_outlasts_a_write_and_ends_with_its_holder() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("counter.json");
    let holder = Locked::acquire(&path, PATIENT).unwrap();
    holder.write(&Counter { count: 1 }).unwrap();
    assert!(matches!(Locked::acquire(&path, Duration::ZERO), Err(StoreError::Busy(_))));
    drop(holder);
    assert!(Locked::acquire(&path, Duration::ZERO).is_ok());
}

#[test]
fn earlier_versions_open_and_a_later_one_is_refused() {
    for text in [r#"{"count":3}"#, "\u{feff}{\"version\":1,\"count\":3}"] {
        assert_eq!(read(text).unwrap(), Stored::Found(Counter { count: 3 }));
    }
    assert!(matches!(read(r#"{"version":3,"count":3}"#), Err(StoreError::TooNew(_))));
}

#[test]
fn another_format_reads_as_damaged() {
    for text in ["", "{", "[]", r#"{"count":"three"}"#] {
        assert!(matches!(read(text), Ok(Stored::Damaged(_))), "{text}");
    }
}

#[test]
fn a_state_folder_ignores_itself_and_keeps_the_users_own_rules() {
    let root = tempfile::tempdir().unwrap();
    let (folder, ignore) = (root.path().join(".sdlc"), root.path().join(".sdlc/.gitignore"));
    create_ignored_folder(&folder).unwrap();
    assert_eq!(fs::read_to_string(&ignore).unwrap(), "*\n");

    fs::write(&ignore, "*\n!notes.md\n").unwrap();
    create_ignored_folder(&folder).unwrap();
    assert_eq!(fs::read_to_string(&ignore).unwrap(), "*\n!notes.md\n");
}

#[test]
fn a_log_keeps_its_latest_lines_in_two_files_of_bounded_size() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Line {
        n: u32,
    }
    impl drover_store::Versioned for Line {
        const VERSION: u64 = 1;
    }
    let folder = tempfile::tempdir().unwrap();
    let log = drover_store::Log::new(folder.path().join("log.jsonl"), 100);
    (10..100).for_each(|n| log.append(&Line { n }).unwrap());
    let kept = Vec::from_iter(log.read(|_: &Line| true).unwrap().iter().map(|line| line.n));
    assert_eq!(kept, Vec::from_iter(94..100));
    assert!(
        std::fs::read_dir(folder.path()).unwrap().all(|file| file
            .unwrap()
            .metadata()
            .unwrap()
            .len()
            <= 100)
    );
}
