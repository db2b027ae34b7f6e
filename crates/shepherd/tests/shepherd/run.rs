//! Many pull requests at once, and over time.

use drover_fake_github::{Fault, Repo, ReviewDecision};

use crate::scene::{Arrange, Scene, forbidden, ignored, on, refusal};

/// A situation of three, how it comes about, the minutes allowed, the writes and pauses that
/// follow, and where each ends.
type Row = (&'static str, Arrange, u32, &'static str, &'static str);

const ALL: &[u64] = &[1, 2, 3];

#[rustfmt::skip]
const LINES: &[Row] = &[
    ("all are ready", |_| (), 9, "merge 1, update 2, minute, merge 2, update 3, minute, merge 3", "merged, merged, merged"),
    ("time runs out", |_| (), 1, "merge 1, update 2, minute, merge 2, update 3", "merged, merged, updated"),
    ("all are behind", |it| _ = it.behind(ALL), 0, "update 1", "updated, waiting, waiting"),
    ("a dry run", |it| { it.behind(&[2, 3]); it.options.dry_run = true }, 9, "", "ready, waiting, waiting"),
    ("a merge comes before an update", |it| _ = it.behind(&[1, 2]), 0, "merge 3, update 1", "updated, waiting, merged"),
    ("each base has its line", |it| _ = it.behind(ALL).base(3, "next").repo(|it| _ = it.commit("next")), 0, "update 1, update 3", "updated, waiting, updated"),
    ("one is being tested", |it| _ = it.behind(&[1, 2]).running(3), 0, "", "waiting, waiting, waiting"),
    ("one waits for its checks to start", |it| _ = it.behind(&[1, 2]).repo(|it| it.pr(3).push()), 0, "", "waiting, waiting, no-checks"),
    ("one waits for an approval", |it| _ = it.behind(&[1, 2]).repo(|it| _ = it.pr(3).review_decision(Some(ReviewDecision::ReviewRequired))), 0, "update 1", "updated, waiting, waiting"),
    ("one waits for a person by name", |it| _ = it.behind(&[1, 2]).policy("drover: {reviewers: ['human:maya']}").repo(|it| [1, 2].map(|pr| _ = it.pr(pr).approve("maya"))), 0, "update 1", "updated, waiting, waiting"),
    ("one is about to merge", |it| _ = it.behind(&[1, 2]).fault(on("merge"), ignored()), 0, "merge 3", "waiting, waiting, waiting"),
    ("one is refused for good", |it| _ = it.behind(&[1, 2]).fault(on("merge"), refusal()), 0, "merge 3, update 1", "updated, waiting, held"),
    ("the first cannot be updated", |it| _ = it.behind(ALL).fault(on("update"), refusal()), 0, "update 1, update 2", "not-updated, updated, waiting"),
    ("the front turns red", |it| _ = it.behind(ALL).next_minute(|it| _ = it.red(1)), 1, "update 1, minute, update 2", "red, updated, waiting"),
    ("the front is unread for a while", |it| _ = it.behind(ALL).next_minute(go_offline), 1, "update 1, minute", "waiting, waiting, waiting"),
    ("the front is read again, and red", |it| _ = it.behind(ALL).next_minute(go_offline).next_minute(|it| it.red(1).github.clear_faults()), 2, "update 1, minute, minute, update 2", "red, updated, waiting"),
    ("the front is read again, and the next is red", |it| _ = it.behind(ALL).next_minute(go_offline).next_minute(|it| it.red(2).github.clear_faults()), 2, "update 1, minute, minute, merge 1, update 3", "merged, red, updated"),
    ("the front may no longer be read", |it| _ = it.behind(ALL).next_minute(|it| _ = it.fault(on("read"), forbidden())), 1, "update 1, minute, update 2", "held, updated, waiting"),
    ("a stack, named from the top", |it| _ = it.base(2, "b3").base(1, "b2"), 9, "merge 3, retarget 2, update 2, minute, merge 2, retarget 1, update 1, minute, merge 1", "merged, merged, merged"),
    ("a stack on a red layer", |it| _ = it.base(2, "b1").base(3, "b2").red(1), 9, "", "red, lower-open, lower-open"),
];

fn go_offline(scene: &Scene) {
    scene.fault(on("").always(), Fault::Drop);
}

#[test]
fn each_base_merges_what_is_ready_and_updates_one_branch_at_a_time() {
    for (name, arrange, minutes, steps, statuses) in LINES {
        let mut scene = Scene::arranged(3, *arrange);
        scene.options.keep_branch = true;
        let story = scene.watch(&[1, 2, 3], *minutes);
        assert_eq!([story.writes(), story.statuses()], [*steps, statuses], "{name}");
    }
}

#[test]
fn one_in_line_is_told_whom_it_waits_for_and_the_fleet_is_surveyed_once() {
    let story = Scene::of(3).behind(ALL).watch(&[2, 1, 3], 1);
    assert_eq!(story.statuses(), "merged, updated, waiting");
    assert_eq!(story.ending(), "waiting: behind main, and #1 is ahead of it in line");
    assert_eq!(story.requests(&["survey"]), "survey");
}

#[test]
fn what_has_stopped_is_read_once() {
    assert_eq!(Scene::of(1).red(1).watch(&[1], 9).requests(&["read", "minute"]), "read");
}

/// What happens to number 1 a minute after it is in the queue, and how the answer starts.
type Departure = (fn(&Scene), &'static str);

#[rustfmt::skip]
const DEPARTURES: &[Departure] = &[
    (|_| (), "queued: at position 1"),
    (|it| _ = it.repo(|it| it.advance_queue("main")), "merged: "),
    (|it| _ = it.repo(|it| _ = it.pr(1).eject("failed_checks", &[])), "red: ejected from the merge queue (failed_checks)"),
    (|it| _ = it.repo(|it| _ = it.pr(1).eject("merge_conflict", &[])), "conflict: ejected"),
    (|it| _ = it.repo(|it| _ = it.pr(1).dequeue("kim")), "held: kim took it out"),
    (|it| _ = it.repo(|it| _ = it.pr(1).eject("novel", &[])), "held: ejected from the merge queue (novel)"),
    (|it| _ = it.repo(|it| _ = it.pr(1).eject("novel", &["e2e"])), "red: ejected from the merge queue (novel); failing in its group: e2e"),
    (|it| _ = it.repo(lose_entry), "waiting: it has left the merge queue"),
    (|it| _ = it.red(1).repo(lose_entry), "red: checks-failed"),
];

fn lose_entry(repo: &mut Repo) {
    repo.merge_queue("main").entries.clear();
}

#[test]
fn one_seen_in_the_queue_is_followed_out_of_it_and_not_put_back() {
    let starts: [(Arrange, &str); 3] = [
        (|it| _ = it.repo(|it| _ = it.pr(1).enqueue()), ""),
        (|it| _ = it.queue(), "enqueue"),
        (|it| _ = it.repo(|it| _ = it.pr(1).enqueue().eject("checks_timed_out", &[])), "enqueue"),
    ];
    for (start, entries) in starts {
        for (happen, ending) in DEPARTURES {
            let story = Scene::arranged(1, start).next_minute(*happen).watch(&[1], 2);
            assert_eq!(story.requests(&["enqueue"]), entries, "{ending}");
            assert!(story.ending().starts_with(ending), "{ending}, not {}", story.ending());
        }
    }
}

#[test]
fn a_new_head_may_enter_the_queue_again() {
    let scene = Scene::of(1);
    scene.queue().next_minute(|it| _ = it.repo(|it| it.pr(1).push()));
    assert_eq!(scene.watch(&[1], 2).writes(), "enqueue, minute, minute, enqueue");
}
