//! Many pull requests at once, and over time.

use drover_facts::ReviewDecision;

use crate::world::Cue::{First, Ignore};
use crate::world::{Arrange, World, arranged, forbidden, offline, refusal};

/// A situation of three, how it comes about, the minutes allowed, the writes and pauses that
/// follow, and where each ends.
type Row = (&'static str, Arrange, u32, &'static str, &'static str);

#[rustfmt::skip]
const LINES: &[Row] = &[
    ("all are ready", |_| (), 9, "merge 1 at a1, update 2 at a2, sleep 60s, merge 2 at a2+, update 3 at a3, sleep 60s, merge 3 at a3+", "merged, merged, merged"),
    ("time runs out", |_| (), 1, "merge 1 at a1, update 2 at a2, sleep 60s, merge 2 at a2+, update 3 at a3", "merged, merged, updated"),
    ("all are behind", |it| _ = it.behind(&[1, 2, 3]), 0, "update 1 at a1", "updated, waiting, waiting"),
    ("a dry run", |it| it.behind(&[2, 3]).wishes.dry_run = true, 9, "", "ready, waiting, waiting"),
    ("a merge comes before an update", |it| _ = it.behind(&[1, 2]), 0, "merge 3 at a3, update 1 at a1", "updated, waiting, merged"),
    ("each base has its line", |it| _ = it.behind(&[1, 2, 3]).base(3, "next"), 0, "update 1 at a1, update 3 at a3", "updated, waiting, updated"),
    ("one is being tested", |it| _ = it.behind(&[1, 2]).build(3, "queued"), 0, "", "waiting, waiting, waiting"),
    ("one waits for its checks to start", |it| it.behind(&[1, 2]).pull(3).checks.rows.seen_mut().clear(), 0, "", "waiting, waiting, no-checks"),
    ("one waits for an approval", |it| it.behind(&[1, 2]).pull(3).review_decision = Some(ReviewDecision::ReviewRequired), 0, "update 1 at a1", "updated, waiting, waiting"),
    ("one has an unexpected head", |it| it.behind(&[1, 2]).push(2, "a1").wishes.expected_head = Some("a1".into()), 0, "update 1 at a1", "updated, waiting, unexpected-head"),
    ("one is about to merge", |it| _ = it.behind(&[1, 2]).on("merge", Ignore), 0, "merge 3 at a3", "waiting, waiting, waiting"),
    ("one is refused for good", |it| _ = it.behind(&[1, 2]).on("merge", refusal()), 0, "merge 3 at a3, update 1 at a1", "updated, waiting, held"),
    ("the first cannot be updated", |it| _ = it.behind(&[1, 2, 3]).on("update", refusal()), 0, "update 1 at a1, update 2 at a2", "held, updated, waiting"),
    ("the front turns red", |it| _ = it.behind(&[1, 2, 3]).on("sleep 60s", First(|it| _ = it.build(1, "failure"))), 1, "update 1 at a1, sleep 60s, update 2 at a2", "red, updated, waiting"),
    ("the front is unread for a while", |it| _ = it.behind(&[1, 2, 3]).on("sleep 60s", First(|_| ())).on("survey 1", offline()), 1, "update 1 at a1, sleep 60s", "waiting, waiting, waiting"),
    ("the front is read again, and red", front_unread_then_red, 2, "update 1 at a1, sleep 60s, sleep 60s, update 2 at a2", "red, updated, waiting"),
    ("the front is read again, and the next is red", next_red_while_front_unread, 2, "update 1 at a1, sleep 60s, sleep 60s, merge 1 at a1+, update 3 at a3", "merged, red, updated"),
    ("the front's policy breaks", |it| _ = it.behind(&[1, 2, 3]).on("sleep 60s", First(|it| it.pull(1).policy = Some(Default::default()).into())), 1, "update 1 at a1, sleep 60s, update 2 at a2", "error, updated, waiting"),
    ("the front may no longer be read", |it| _ = it.behind(&[1, 2, 3]).on("sleep 60s", First(|_| ())).on("survey 1", forbidden()), 1, "update 1 at a1, sleep 60s, update 2 at a2", "held, updated, waiting"),
    ("a stack, named from the top", |it| _ = it.base(1, "b2").base(2, "b3"), 0, "merge 3 at a3, retarget 2 to main, merge 2 at a2, retarget 1 to main, merge 1 at a1", "merged, merged, merged"),
    ("a stack on a layer being tested", |it| _ = it.base(2, "b1").base(3, "b2").build(1, "in_progress"), 9, "sleep 60s, merge 1 at a1, retarget 2 to main, merge 2 at a2, retarget 3 to main, merge 3 at a3", "merged, merged, merged"),
    ("a stack on a red layer", |it| _ = it.base(2, "b1").base(3, "b2").build(1, "failure"), 9, "", "red, lower-open, lower-open"),
];

fn front_unread_then_red(world: &mut World) {
    world.behind(&[1, 2, 3]).on("sleep 60s", First(|_| ())).on("survey 1", offline());
    world.on("sleep 60s", First(|it| _ = it.build(1, "failure")));
}

fn next_red_while_front_unread(world: &mut World) {
    world.behind(&[1, 2, 3]).on("sleep 60s", First(|it| _ = it.build(2, "failure")));
    world.on("survey 1", offline());
}

const STEPS: [&str; 5] = ["merge", "enqueue", "update", "retarget", "sleep 60s"];

#[test]
fn each_base_merges_what_is_ready_and_updates_one_branch_at_a_time() {
    for (name, arrange, minutes, steps, statuses) in LINES {
        let mut world = arranged(3, *arrange);
        world.wishes.keep_branch = true;
        let story = world.watch(&[1, 2, 3], *minutes);
        assert_eq!([story.requests(&STEPS), story.statuses()], [*steps, statuses], "{name}");
    }
}

#[test]
fn one_in_line_is_told_whom_it_waits_for_and_is_not_read_until_its_turn() {
    let story = arranged(3, |it| _ = it.behind(&[1, 2, 3])).watch(&[2, 1, 3], 1);
    assert_eq!(story.statuses(), "merged, updated, waiting");
    assert_eq!(story.ending(), "waiting: behind main, and #1 is ahead of it in line");
    assert_eq!(story.requests(&["survey"]), "survey 3, survey 1, survey 2, survey 2, survey 1");
}

#[test]
fn what_has_stopped_is_read_once() {
    let story = arranged(1, |it| _ = it.build(1, "failure")).watch(&[1], 9);
    assert_eq!(story.requests(&[""]), "survey 1");
}

/// What happens to number 1 a minute after it is in the queue, and how the answer starts.
#[rustfmt::skip]
const DEPARTURES: &[(Arrange, &str)] = &[
    (|_| (), "queued: at position 1"),
    (|it| _ = it.land(1), "merged: "),
    (|it| _ = it.leave_queue(1, "failed_checks"), "red: ejected from the merge queue (failed_checks)"),
    (|it| _ = it.leave_queue(1, "merge_conflict"), "conflict: ejected"),
    (|it| _ = it.leave_queue(1, "manual"), "held: a person took it out"),
    (|it| _ = it.leave_queue(1, "novel"), "held: ejected from the merge queue (novel)"),
    (eject_with_a_failure, "red: ejected from the merge queue (novel); failing in its group: e2e"),
    (|it| it.pull(1).queue_entry = None, "waiting: it has left the merge queue"),
    (|it| it.build(1, "failure").pull(1).queue_entry = None, "red: checks-failed"),
];

fn eject_with_a_failure(world: &mut World) {
    let removal = world.leave_queue(1, "novel").removals.get_mut(&1).unwrap().last_mut().unwrap();
    removal.group_checks.rows.seen_mut().push(crate::pull::check("e2e", "failure"));
}

#[test]
fn one_seen_in_the_queue_is_followed_out_of_it_and_not_put_back() {
    let starts: [(Arrange, &str); 3] = [
        (|it| _ = it.enter_queue(1), ""),
        (|it| _ = it.queue(), "enqueue 1 at a1"),
        (|it| _ = it.leave_queue(1, "checks_timed_out"), "enqueue 1 at a1"),
    ];
    for (start, entries) in starts {
        for (happen, ending) in DEPARTURES {
            let mut world = arranged(1, start);
            world.on("sleep 60s", First(*happen));
            let story = world.watch(&[1], 2);
            assert_eq!(story.requests(&["enqueue"]), entries, "{ending}");
            assert!(story.ending().starts_with(ending), "{ending}, not {}", story.ending());
        }
    }
}

#[test]
fn a_new_head_may_enter_the_queue_again() {
    let mut world = World::of(1);
    world.queue().on("sleep 60s", First(|it| it.push(1, "c1").pull(1).queue_entry = None));
    assert_eq!(world.watch(&[1], 1).writes(), "enqueue 1 at a1, enqueue 1 at c1");
}

#[test]
fn a_tall_stack_lands_in_one_call() {
    let mut world = World::of(8);
    (2..=8).for_each(|number| _ = world.base(number, &format!("b{}", number - 1)));
    world.wishes.keep_branch = true;
    assert_eq!(world.advance(&[1, 2, 3, 4, 5, 6, 7, 8]).statuses(), ["merged"; 8].join(", "));
}

#[test]
fn a_merge_by_someone_else_has_the_others_read_again() {
    let mut world = World::of(2);
    world.base(2, "b1").build(2, "queued").on("survey 1", First(|it| _ = it.land(1)));
    assert_eq!(world.advance(&[1, 2]).statuses(), "merged, waiting");
}
