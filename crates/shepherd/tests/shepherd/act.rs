//! One pull request's step: lock, judge again, write, read back.

use std::fs::{self, File};

use drover_facts::PrNumber;
use drover_fake_github::Conclusion::{Failure, Success};
use drover_fake_github::{Fault, Repo};
use drover_review::note_on;
use drover_shepherd::{Difference, Lanes, Status};

use crate::scene::{Arrange, Edit, Scene, forbidden, ignored, on, refusal};

/// A situation, how it comes about, the writes that follow, and how the answer starts.
type Row = (&'static str, Arrange, &'static str, &'static str);

const FOUR_MERGES: &str = "merge 1, merge 1, merge 1, merge 1";
const BROKEN: &str = "drover: {merge: {method: fast}}";

#[rustfmt::skip]
const TABLE: &[Row] = &[
    ("ready", |_| (), "merge 1", "merged: into main by squash"),
    ("red", |it| _ = it.red(1), "", "red: checks-failed: lint"),
    ("merged before", |it| _ = it.merged(1), "", "merged: already merged"),
    ("a broken policy that was merged", |it| _ = it.merged(1).policy(BROKEN), "", "merged: already merged"),
    ("a dry run", |it| it.options.dry_run = true, "", "ready: would squash"),
    ("unread", |it| _ = it.fault(on("read").always(), Fault::Drop), "", "waiting: no usable reply"),
    ("not to be read", |it| _ = it.fault(on("read").always(), forbidden()), "", "held: refused: no"),
    ("not understood", |it| _ = it.fault(on("read").always(), Fault::raw(200, r#"{"data":{"repository":7}}"#)), "", "error: "),

    ("unread at its turn", |it| _ = it.fault(on("read").after(1).always(), Fault::Drop), "", "waiting: no usable reply"),
    ("red by its turn", |it| _ = it.before(on("read").after(1), |it| _ = it.pr(1).check("lint", Failure)), "", "red: "),
    ("behind by its turn", |it| _ = it.before(on("read").after(1), |it| _ = it.commit("main")), "", "waiting: it changed while"),
    ("pushed to and green by its turn", |it| _ = it.before(on("read").after(1), push_green), "merge 1", "merged: "),

    ("a push beats the merge", |it| _ = it.before(on("merge"), |it| _ = it.pr(1).push()), "merge 1", "no-checks: "),
    ("a green push beats the merge", |it| _ = it.before(on("merge"), push_green), "merge 1, merge 1", "merged: "),
    ("not now, once", |it| _ = it.repo(|it| _ = it.base_modified(1)), "merge 1, merge 1", "merged: "),
    ("not now, ever", |it| _ = it.repo(|it| _ = it.base_modified(4)), FOUR_MERGES, "waiting: Base branch"),
    ("a lasting refusal", |it| _ = it.fault(on("merge"), refusal()), "merge 1", "held: the forge refused: a rule; next: clear that"),
    ("a refusal at the last try", |it| _ = it.repo(|it| it.base_modified(3).merge_refusals.push_back("a rule".into())), FOUR_MERGES, "held: "),
    ("the token may not merge", |it| _ = it.fault(on("merge"), forbidden()), "merge 1", "held: refused: no"),
    ("accepted and not done", |it| _ = it.fault(on("merge"), ignored()), "merge 1", "waiting: the forge accepted"),
    ("accepted and done later", |it| _ = it.fault(on("merge"), ignored()).before(on("read").after(5), |it| _ = it.pr(1).merge()), "merge 1", "merged: "),

    ("behind", |it| _ = it.behind(&[1]), "update 1", "updated: main was merged in"),
    ("an update that is not done", |it| _ = it.behind(&[1]).fault(on("update"), ignored()), "update 1", "waiting: the forge accepted"),
    ("a push beats the update", |it| _ = it.behind(&[1]).before(on("update"), |it| _ = it.pr(1).push()), "update 1", "no-checks: "),
    ("an update conflicts", |it| _ = it.behind(&[1]).before(on("update"), |it| _ = it.pr(1).conflict()), "update 1", "conflict: the branch conflicts"),
    ("an update is refused", |it| _ = it.behind(&[1]).fault(on("update"), refusal()), "update 1", "not-updated: the forge refused: a rule; next: update it by hand"),
    ("the token may not update", |it| _ = it.behind(&[1]).fault(on("update"), forbidden()), "update 1", "not-updated: "),
    ("the new base already holds it", |it| _ = on_merged(it).fault(on("retarget"), Fault::message(422, "There are no new commits between base branch 'main' and head branch 'b1'")), "retarget 1", "held: the forge refused"),

    ("a queue", |it| _ = it.queue(), "enqueue", "enqueued: at position 1"),
    ("the queue merges at once", |it| _ = it.queue().before(on("read").after(2), |it| it.advance_queue("main")), "enqueue", "merged: into main"),
    ("its departures are unread", |it| _ = it.queue().fault(on("look").always(), Fault::Drop), "", "waiting: no usable reply"),

    ("its parent has merged", |it| _ = on_merged(it), "retarget 1, update 1", "updated: "),
    ("its parent's branch has moved on", |it| _ = on_merged(it).repo(|it| _ = it.commit("b2")), "", "stack-stuck: b2 has moved on since #2"),
    ("a retarget that is not done", |it| _ = on_merged(it).fault(on("retarget"), ignored()), "retarget 1", "waiting: the forge accepted"),
    ("a retarget is refused", |it| _ = on_merged(it).fault(on("retarget"), refusal()), "retarget 1", "held: the forge refused: a rule; next: change its base"),

    ("a coupled one is queued", |it| _ = coupled(it, "db/1", "db/2"), "", "waiting: #2 is in the merge queue and also touches db/"),
    ("the queued one touches other paths", |it| _ = coupled(it, "db/1", "api/2"), "enqueue", "enqueued: "),
    ("it touches no coupled path", |it| _ = coupled(it, "src/1", "db/2"), "enqueue", "enqueued: "),
    ("a coupled one is not queued", |it| _ = coupled(it, "db/1", "db/2").repo(|it| _ = it.pr(2).dequeue("kim")), "enqueue", "enqueued: "),
    ("a neighbour is unread", |it| _ = coupled(it, "db/1", "api/2").fault(on("survey").always(), Fault::RateLimited(900)), "", "waiting: rate limited"),
];

fn push_green(repo: &mut Repo) {
    repo.pr(1).push();
    repo.pr(1).check("build", Success);
}

fn on_merged(scene: &Scene) -> &Scene {
    scene.base(1, "b2").merged(2)
}

fn coupled<'a>(scene: &'a Scene, ours: &str, queued: &str) -> &'a Scene {
    scene.policy("drover: {merge: {coupled: [db/, api/]}}").repo(|repo| {
        repo.pr(1).changes(&[ours]);
        repo.pr(2).changes(&[queued]).enqueue();
    })
}

#[test]
fn each_situation_has_its_writes_and_its_answer() {
    for (name, arrange, writes, ending) in TABLE {
        let mut scene = Scene::arranged(2, *arrange);
        scene.options.keep_branch = true;
        let story = scene.advance(&[1]);
        assert!(story.ending().starts_with(ending), "{name}: {}", story.ending());
        assert_eq!(story.writes(), *writes, "{name}");
    }
}

#[test]
fn only_what_was_approved_is_landed() {
    #[rustfmt::skip]
    let table: [(Edit, Option<Difference>); 7] = [
        (|_| (), None),
        (|it| _ = it.pr(1).comment(drover_fake_github::VIEWER, &note_on(PrNumber(1), "loop", "Round 2.")), None),
        (|it| _ = it.pr(1).comment("kim", &note_on(PrNumber(1), "loop", "Round 2.")), Some(Difference::Conversation)),
        (push_green, Some(Difference::Head)),
        (|it| { it.branch("other"); it.pr(1).base_branch = "other".into() }, Some(Difference::Base)),
        (|it| _ = it.commit("main"), Some(Difference::Behind)),
        (|it| _ = it.file("main", "sdlc.yaml", "drover: {merge: {authority: none}}"), Some(Difference::Policy)),
    ];
    for (edit, change) in table {
        let scene = Scene::of(1);
        let story = scene.story(|gate, shepherd| {
            let approved = gate.read(PrNumber(1)).unwrap();
            scene.repo(edit);
            vec![shepherd.land(&approved)]
        });
        assert_eq!(story.landings[0].changed, change);
        assert_eq!(story.writes(), if change.is_none() { "merge 1, delete" } else { "" });
    }
}

#[test]
fn each_try_follows_a_fresh_reading_and_a_longer_pause() {
    let story = Scene::arranged(1, |it| _ = it.repo(|it| _ = it.base_modified(4))).advance(&[1]);
    let tried = "read, merge 1, read";
    assert_eq!(
        story.requests(&["read", "merge", "sleep 5", "sleep 1"]),
        format!("read, {tried}, sleep 500ms, {tried}, sleep 1s, {tried}, sleep 1.5s, {tried}")
    );
}

#[test]
fn only_a_merged_one_names_a_merge_commit_and_a_blocked_one_its_blockers() {
    let story = Scene::of(2).red(2).advance(&[1, 2]);
    let [merged, red] = &story.landings[..] else { unreachable!() };
    assert!(merged.merge_commit_sha.is_some() && red.merge_commit_sha.is_none());
    assert!(red.url.is_some() && red.head_sha.is_some());
    assert!(merged.blockers.is_empty() && !red.blockers.is_empty());
}

#[test]
fn nothing_is_written_without_the_lane() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut scene = Scene::of(1);
    scene.lanes = Lanes::in_folders([file.path().join("lanes")]);
    let story = scene.advance(&[1]);
    assert_eq!((story.writes().as_str(), story.landings[0].status), ("", Status::Error));
}

#[test]
fn the_lane_is_held_from_the_last_reading_to_the_clean_up_but_not_by_a_dry_run() {
    let folder = tempfile::tempdir().unwrap();
    let mut scene = Scene::of(1);
    scene.lanes = Lanes::in_folders([folder.path().to_owned()]);
    scene.options.dry_run = true;
    scene.advance(&[1]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

    scene.options.dry_run = false;
    let (sender, locked) = std::sync::mpsc::channel();
    for request in [on("read").after(1), on("merge"), on("read").after(2), on("delete")] {
        let (sender, path) = (sender.clone(), folder.path().to_owned());
        scene.github.before(request, move |_| {
            let mut locks =
                fs::read_dir(&path).unwrap().map(|it| File::open(it.unwrap().path()).unwrap());
            sender.send(locks.any(|it| it.try_lock().is_err())).unwrap();
        });
    }
    assert_eq!(scene.advance(&[1]).statuses(), "merged");
    assert_eq!(locked.try_iter().collect::<Vec<_>>(), [true; 4]);
}
