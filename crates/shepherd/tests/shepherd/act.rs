//! One pull request's step: lock, read again, write, read back.

use std::fs::{self, File};

use drover_facts::PolicyFile;
use drover_forge::{ForgeError, WriteError};
use drover_shepherd::Lanes;

use crate::world::Cue::{Fail, First, Ignore, LoseReply, Refuse};
use crate::world::{Arrange, World, arranged, forbidden, not_now, offline, refusal};

/// A situation, how it comes about, the writes that follow, and how the answer starts.
type Row = (&'static str, Arrange, &'static str, &'static str);

const FOUR_MERGES: &str = "merge 1 at a1, merge 1 at a1, merge 1 at a1, merge 1 at a1";

#[rustfmt::skip]
const TABLE: &[Row] = &[
    ("ready", |_| (), "merge 1 at a1", "merged: into main by squash"),
    ("red", |it| _ = it.build(1, "failure"), "", "red: checks-failed: build"),
    ("merged before", |it| _ = it.land(1), "", "merged: already merged"),
    ("a broken policy", break_policy, "", "error: the policy is broken"),
    ("a broken policy that was merged", |it| break_policy(it.land(1)), "", "merged: already merged"),
    ("a dry run", |it| it.wishes.dry_run = true, "", "ready: would squash"),
    ("a dry run that is behind", |it| it.behind(&[1]).wishes.dry_run = true, "", "waiting: is behind, and would"),
    ("unread", |it| _ = it.on("survey", offline()), "", "waiting: cannot connect"),
    ("not to be read", |it| _ = it.on("survey", forbidden()), "", "held: refused: no"),
    ("not understood", |it| _ = it.on("survey", Fail(ForgeError::Malformed("html".into()))), "", "error: unexpected reply"),

    ("unread at its turn", |it| _ = it.on("read", offline()), "", "waiting: cannot connect"),
    ("red by its turn", |it| _ = it.on("read", First(|it| _ = it.build(1, "failure"))), "", "red: "),
    ("behind by its turn", |it| _ = it.on("read", First(|it| _ = it.behind(&[1]))), "", "waiting: it changed while"),
    ("in another lane by its turn", |it| _ = it.on("read", First(|it| _ = it.base(1, "next"))).on("survey", offline()), "", "waiting: "),
    ("pushed to and green by its turn", |it| _ = it.on("read", First(|it| _ = it.push(1, "c1"))), "merge 1 at c1", "merged: "),

    ("a push beats the merge", |it| _ = it.on("merge", First(|it| _ = it.push(1, "c1").build(1, "queued"))), "merge 1 at a1", "waiting: checks-pending"),
    ("a green push beats the merge", |it| _ = it.on("merge", First(|it| _ = it.push(1, "c1"))), "merge 1 at a1, merge 1 at c1", "merged: "),
    ("a conflict", |it| _ = it.on("merge", Refuse(WriteError::Conflict)), "merge 1 at a1", "conflict: the branch conflicts"),
    ("not now, once", |it| _ = it.on("merge", not_now()), "merge 1 at a1, merge 1 at a1", "merged: "),
    ("not now, ever", |it| (0..4).for_each(|_| _ = it.on("merge", not_now())), FOUR_MERGES, "waiting: not now"),
    ("a lasting refusal", |it| _ = it.on("merge", refusal()), "merge 1 at a1", "held: the forge refused: a rule; next: clear that"),
    ("a refusal that a check explains", |it| _ = it.on("merge", refusal()).on("read", First(|it| _ = it.build(1, "queued"))), "merge 1 at a1", "waiting: checks-pending"),
    ("a refusal at the last try", |it| _ = it.on("merge", not_now()).on("merge", not_now()).on("merge", not_now()).on("merge", refusal()), FOUR_MERGES, "held: "),
    ("the token may not merge", |it| _ = it.on("merge", forbidden()), "merge 1 at a1", "held: refused: no"),
    ("the merge is never sent", |it| _ = it.on("merge", offline()), "merge 1 at a1", "waiting: cannot connect"),
    ("the reply is lost", |it| _ = it.on("merge", LoseReply), "merge 1 at a1", "merged: into main by squash"),
    ("the request is lost", |it| _ = it.on("merge", Fail(ForgeError::Interrupted("cut".into()))), "merge 1 at a1, merge 1 at a1", "merged: "),
    ("accepted and not done", |it| _ = it.on("merge", Ignore), "merge 1 at a1", "waiting: the forge accepted"),
    ("accepted and done later", |it| _ = it.on("merge", Ignore).on("sleep 3s", First(|it| _ = it.land(1))), "merge 1 at a1", "merged: "),

    ("behind", |it| _ = it.behind(&[1]), "update 1 at a1", "updated: main was merged in"),
    ("an update that is not done", |it| _ = it.behind(&[1]).on("update", Ignore), "update 1 at a1", "waiting: the forge accepted"),
    ("a push beats the update", |it| _ = it.behind(&[1]).on("update", First(|it| _ = it.push(1, "c1").build(1, "queued"))), "update 1 at a1", "waiting: "),
    ("an update is refused", |it| _ = it.behind(&[1]).on("update", refusal()), "update 1 at a1", "held: the forge refused: a rule; next: update the branch"),

    ("a queue", |it| _ = it.queue(), "enqueue 1 at a1", "enqueued: at position 1"),
    ("an entry that is not made", |it| _ = it.queue().on("enqueue", Ignore), "enqueue 1 at a1", "waiting: the forge accepted"),
    ("the queue merges at once", |it| _ = it.queue().on("glance", First(|it| _ = it.land(1))), "enqueue 1 at a1", "merged: into main"),
    ("ejected once", |it| _ = it.leave_queue(1, "failed_checks"), "enqueue 1 at a1", "enqueued: at position 1, for a last try"),
    ("dequeued by a person", |it| _ = it.leave_queue(1, "manual"), "", "held: a person took it out"),
    ("its departures are unread", |it| _ = it.queue().on("removals", offline()), "", "waiting: cannot connect"),

    ("its parent has merged", |it| _ = on_merged(it), "retarget 1 to main, merge 1 at a1", "merged: "),
    ("its parent's branch is gone", |it| _ = on_merged(it).branches.remove("b2"), "retarget 1 to main, merge 1 at a1", "merged: "),
    ("its parent's branch has moved on", |it| on_merged(it).branch("b2").tip = "c2".into(), "", "stack-stuck: b2 has moved on since #2"),
    ("its parent's branch is unread", |it| _ = on_merged(it).on("branch", offline()), "", "waiting: cannot connect"),
    ("a retarget that is not done", |it| _ = on_merged(it).on("retarget", Ignore), "retarget 1 to main", "waiting: the forge accepted"),
    ("a retarget is refused", |it| _ = on_merged(it).on("retarget", refusal()), "retarget 1 to main", "held: the forge refused: a rule; next: change its base"),

    ("a coupled one is queued", |it| _ = coupled(it, "db/1", "db/2"), "", "waiting: #2 is in the merge queue and also touches db/"),
    ("the queued one touches other paths", |it| _ = coupled(it, "db/1", "api/2"), "enqueue 1 at a1", "enqueued: "),
    ("it touches no coupled path", |it| _ = coupled(it, "src/1", "db/2"), "enqueue 1 at a1", "enqueued: "),
    ("a coupled one is not queued", |it| coupled(it, "db/1", "db/2").pull(2).queue_entry = None, "enqueue 1 at a1", "enqueued: "),
    ("a neighbour is unread", |it| _ = coupled(it, "db/1", "api/2").on("survey 2", offline()), "", "waiting: cannot connect"),
];

fn break_policy(world: &mut World) {
    world.pull(1).policy = Some(PolicyFile::default()).into();
}

fn on_merged(world: &mut World) -> &mut World {
    world.base(1, "b2").land(2)
}

fn coupled<'a>(world: &'a mut World, ours: &'static str, queued: &'static str) -> &'a mut World {
    world.coupled = drover_gate::CoupledPaths(vec![
        "db/".to_owned().try_into().unwrap(),
        "api/".to_owned().try_into().unwrap(),
    ]);
    world.paths = [(1, ours), (2, queued)].into();
    world.enter_queue(2)
}

#[test]
fn each_situation_has_its_writes_and_its_answer() {
    for (name, arrange, writes, ending) in TABLE {
        let mut world = arranged(2, *arrange);
        world.wishes.keep_branch = true;
        let story = world.advance(&[1]);
        assert_eq!(story.writes(), *writes, "{name}");
        assert!(story.ending().starts_with(ending), "{name}: {}", story.ending());
    }
}

#[test]
fn a_merge_by_someone_else_is_not_claimed_and_keeps_its_own_head() {
    let mut world = World::of(1);
    world.on("merge", First(|it| _ = it.push(1, "c1").land(1)));
    let story = world.advance(&[1]);
    assert_eq!(story.ending(), "merged: into main");
    assert_eq!(story.writes(), "merge 1 at a1, delete b1 at c1");
}

#[test]
fn a_push_during_our_merge_is_not_taken_for_landed() {
    let mut world = World::of(1);
    world.on("glance", First(|it| _ = it.push(1, "c1")));
    let story = world.advance(&[1]);
    let ending = "merged: into main by squash, but without c1, which was pushed meanwhile";
    assert_eq!(story.ending(), ending);
    assert_eq!(story.landings[0].head_sha, Some("a1".into()));
    assert_eq!(story.writes(), "merge 1 at a1");
}

#[test]
fn each_try_follows_a_fresh_reading_and_a_longer_pause() {
    let mut world = World::of(1);
    world
        .on("merge", not_now())
        .on("merge", not_now())
        .on("merge", not_now())
        .on("merge", refusal());
    let tried = "read 1, merge 1 at a1, glance 1";
    assert_eq!(
        world.advance(&[1]).requests(&["read", "merge", "glance", "sleep 5", "sleep 1"]),
        format!("{tried}, sleep 500ms, {tried}, sleep 1s, {tried}, sleep 1.5s, {tried}")
    );
}

#[test]
fn only_a_merged_one_names_a_merge_commit_and_a_held_one_its_blockers() {
    let mut world = World::of(2);
    world.build(2, "failure");
    for pull in world.pulls.values_mut() {
        (pull.merge_commit_sha, pull.url) = (Some("m".into()), "page".into());
    }
    let [merged, held] = &world.advance(&[1, 2]).landings[..] else { unreachable!() };
    assert_eq!((&merged.merge_commit_sha, &held.merge_commit_sha), (&Some("m".into()), &None));
    assert_eq!((held.url.as_deref(), &held.head_sha), (Some("page"), &Some("a2".into())));
    assert!(merged.blockers.is_empty() && !held.blockers.is_empty());
}

#[test]
fn nothing_is_written_without_the_lane() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut world = World::of(1);
    world.lanes = Lanes::in_folders([file.path().join("lanes")]);
    let story = world.advance(&[1]);
    assert_eq!((story.writes().as_str(), story.statuses().as_str()), ("", "error"));
}

#[test]
fn the_lane_is_held_from_the_last_reading_to_the_clean_up_but_not_by_a_dry_run() {
    thread_local!(static FOLDER: tempfile::TempDir = tempfile::tempdir().unwrap());
    fn locks() -> Vec<File> {
        let entries = FOLDER.with(|folder| fs::read_dir(folder).unwrap());
        entries.map(|entry| File::open(entry.unwrap().path()).unwrap()).collect()
    }
    let lanes = Lanes::in_folders([FOLDER.with(|folder| folder.path().to_owned())]);

    let mut world = World::of(1);
    (world.land(1).wishes.dry_run, world.lanes) = (true, lanes.clone());
    world.advance(&[1]);
    assert!(locks().is_empty());

    let mut world = World::of(1);
    for request in ["read", "merge", "glance", "delete"] {
        world.on(request, First(|_| assert!(locks().iter().any(|it| it.try_lock().is_err()))));
    }
    world.lanes = lanes;
    assert_eq!(world.advance(&[1]).statuses(), "merged");
}
