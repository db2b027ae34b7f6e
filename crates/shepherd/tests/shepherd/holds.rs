//! A person's hold, before the queue and in it.

use drover_facts::PrNumber;

use crate::scene::{Arrange, Scene, ignored, on};

fn hold(scene: &Scene) {
    scene.repo(|repo| _ = repo.pr(1).label("do-not-merge"));
}

#[test]
fn a_held_one_gets_no_write_whatever_else_it_needs() {
    let needs: [Arrange; 5] = [
        |_| (),
        |it| _ = it.queue(),
        |it| _ = it.behind(&[1]),
        |it| _ = it.red(1),
        |it| _ = it.base(1, "b2").merged(2),
    ];
    for arrange in needs {
        let scene = Scene::arranged(2, arrange);
        hold(&scene);
        let story = scene.watch(&[1], 9);
        assert_eq!([story.statuses(), story.writes()], ["held", ""], "{}", story.ending());
    }
}

#[test]
fn a_hold_placed_while_it_waits_takes_it_out_of_the_queue_and_another_label_does_not() {
    let story = Scene::of(1).queue().next_minute(hold).watch(&[1], 9);
    assert_eq!(story.writes(), "enqueue, minute, dequeue");
    assert!(
        story.ending().starts_with("held: taken out of the merge queue; held: "),
        "{}",
        story.ending()
    );

    let label = |it: &Scene| _ = it.repo(|repo| _ = repo.pr(1).label("threshold"));
    assert_eq!(Scene::of(1).queue().next_minute(label).watch(&[1], 1).writes(), "enqueue, minute");
}

#[test]
fn a_dequeue_is_reported_only_once_it_shows_and_needs_no_approval() {
    let scene = Scene::of(1);
    hold(scene.repo(|repo| _ = repo.pr(1).enqueue()));
    let story = scene.fault(on("dequeue").always(), ignored()).advance(&[1]);
    scene.github.clear_faults();
    assert!(!story.ending().contains("taken out"), "{}", story.ending());
    let story = scene.story(|gate, shepherd| vec![shepherd.land(&gate.read(PrNumber(1)).unwrap())]);
    assert_eq!([story.statuses(), story.writes()], ["held", "dequeue"]);
}

#[test]
fn a_hold_lifted_after_it_was_judged_is_no_approval() {
    let scene = Scene::of(1);
    hold(&scene);
    let story = scene.story(|gate, shepherd| {
        let held = gate.read(PrNumber(1)).unwrap();
        scene.repo(|repo| repo.pr(1).labels.clear());
        vec![shepherd.land(&held)]
    });
    assert_eq!([story.statuses(), story.writes()], ["waiting", ""]);
}

#[test]
fn it_waits_for_what_it_depends_on_and_then_follows_it() {
    let scene = Scene::of(2);
    scene.behind(&[1]).repo(|repo| repo.pr(1).body = "Depends-On: #2".into());
    let story = scene.advance(&[1]);
    assert_eq!([story.statuses(), story.writes()], ["waiting", ""]);
    assert_eq!(scene.watch(&[1, 2], 2).statuses(), "merged, merged");
}

#[test]
fn it_goes_back_in_once_the_hold_is_lifted_but_not_after_the_tokens_owner_took_it_out() {
    let scene = Scene::of(1);
    scene.queue().next_minute(hold).watch(&[1], 9);
    scene.repo(|repo| repo.pr(1).labels.clear()).github.edit(|world| world.advance(60));
    let story = scene.advance(&[1]);
    assert_eq!(story.ending(), "enqueued: at position 1");

    scene.repo(|repo| _ = repo.pr(1).dequeue(drover_fake_github::VIEWER));
    assert_eq!(scene.advance(&[1]).statuses(), "held");
}

#[test]
fn one_that_would_put_the_policy_in_sdlc_yml_is_not_merged() {
    for (text, status) in [("drover: {merge: {method: merge}}", "held"), ("other: 1", "merged")] {
        let scene = Scene::of(0);
        scene.repo(|repo| {
            _ = repo.open_pr(1, "sdlc").check("build", drover_fake_github::Conclusion::Success);
            _ = repo.pr(1).changes(&["sdlc.yml"]).head_commit().file("sdlc.yml", text);
        });
        assert_eq!(scene.advance(&[1]).statuses(), status, "{text}");
    }
}
