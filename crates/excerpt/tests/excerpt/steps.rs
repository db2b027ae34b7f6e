//! Which step is shown.

use drover_excerpt::{Options, excerpt};

use crate::{FAILED, lines, step};

const EXITED: &str = "Process completed with exit code 1.";

#[test]
fn passing_steps_headers_and_clean_up_are_left_out() {
    let log = [
        step("setup", "error: the mirror is slow, trying another\n"),
        step("make", &format!("fatal: no input\n{FAILED}")),
        step("upload", "done\n"),
        "Post job cleanup.\nfatal: not a git repository\nCleaning up orphan processes\n".into(),
    ]
    .concat();
    let found = excerpt(log.as_bytes(), &Options::new(30)).unwrap();
    assert_eq!(found.step.as_deref(), Some("Run make"));
    let lines: Vec<_> = found.lines.iter().map(|line| (line.number, &*line.text)).collect();
    assert_eq!(lines, [(10, "fatal: no input"), (11, EXITED)]);
}

#[test]
fn a_step_that_only_exits_borrows_the_cause_from_an_earlier_one() {
    let log = step("lint", "error: bad name\n") + &step("note", "saved\n") + &step("gate", FAILED);
    assert_eq!(lines(log, 5), ["error: bad name", EXITED]);
}

#[test]
fn a_step_that_was_allowed_to_fail_is_passed_over() {
    let at = |time: &str, text: String| -> String {
        text.lines().map(|line| format!("2026-03-01T{time}.1234567Z {line}\n")).collect()
    };
    let log = at("09:00:00", step("audit", &format!("error: advisory\n{FAILED}")))
        + &at("09:05:00", step("make", &format!("error: real\n{FAILED}")));
    let mut options = Options::new(5);
    options.failed_since = Some("2026-03-01T09:05:00".into());
    let found = excerpt(log.as_bytes(), &options).unwrap();
    assert_eq!(found.step.as_deref(), Some("Run make"));
    assert_eq!(found.lines[0].text, "error: real");
}

#[test]
fn a_log_that_just_stops_gives_its_last_step_and_blames_none() {
    let log = step("setup", "ready\n") + &step("make", "one\ntwo\nthree\n");
    assert_eq!(excerpt(log.as_bytes(), &Options::new(2)).unwrap().step, None);
    assert_eq!(lines(log, 2), ["two", "three"]);
}

#[test]
fn giteas_markers_are_read_too() {
    let log = "::group::Run make\nmake\n::endgroup::\nerror: no rule\n  ❌  Failure - Main make\n\
               🏁  Job failed\nRemoved container: 12ab\n";
    assert_eq!(lines(log, 9), ["error: no rule", "❌  Failure - Main make"]);
}
