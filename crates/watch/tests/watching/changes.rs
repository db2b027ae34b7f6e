//! What wakes a wait for a change, and what does not.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use drover_facts::PrNumber;
use drover_fake_github::Conclusion::{Failure, Success};
use drover_fake_github::{Fault, Mergeable, Pr, StatusState, TokenKind, VIEWER, When};
use drover_forge::Targets;
use drover_watch::{Ending, Until, WatchOptions};

use crate::scene::{Change, Scene};

fn busy(pr: &mut Pr<'_>) {
    pr.running("test");
    pr.running("lint");
    pr.status("deploy", StatusState::Pending);
    pr.comment("alice", "Looks fine.");
    pr.request_changes("carol", "Not yet.");
    pr.thread("bob", "src/lib.rs", 1, "Why?");
    pr.thread("bob", "src/lib.rs", 2, "And this?").resolve();
}

#[test]
fn each_change_that_leaves_updated_at_alone_is_seen_on_the_next_tick() {
    let cases: [(&str, Change); 17] = [
        ("/checks/test", |pr| _ = pr.check("test", Success)),
        ("/checks/build", |pr| _ = pr.running("build")),
        ("/checks/deploy", |pr| _ = pr.status("deploy", StatusState::Failure)),
        ("/checks/Nightly", |pr| _ = pr.new_run("Nightly")),
        ("/open_threads/", |pr| _ = pr.threads[0].resolve()),
        ("/open_threads/", |pr| _ = pr.threads[1].unresolve()),
        ("/open_threads/", |pr| _ = (pr.threads[0].resolve().id, pr.threads[1].unresolve())),
        ("/posts/alice", |pr| _ = pr.comments[0].edit("Looks wrong.")),
        ("/posts/alice", |pr| pr.comments.clear()),
        ("/posts/bob", |pr| _ = pr.threads[0].comments[0].edit("Why not?")),
        ("/posts/carol", |pr| _ = pr.reviews[0].text.edit("Never.")),
        ("/posts/dave", |pr| _ = pr.reply(1, "dave", "Me too.")),
        ("/base_sha", |pr| _ = pr.repo().commit("main")),
        ("/blockers", |pr| _ = pr.conflict()),
        ("/head_sha", |pr| _ = pr.push()),
        ("/queued", |pr| _ = pr.enqueue()),
        ("/state", |pr| _ = pr.merge()),
    ];
    for (index, (path, change)) in cases.into_iter().enumerate() {
        for targets in [Targets::Open, Targets::Named(vec![PrNumber(1)])] {
            let scene = Scene::new(busy);
            let play = |pause| _ = (pause == 1).then(|| scene.pr(change));
            let outcome = scene.watch(targets, WatchOptions::default(), 5, &play);
            assert_eq!((outcome.ending, outcome.ticks), (Ending::Happened, 3), "{index}: {path}");
            assert!(outcome.paths().iter().any(|it| it.starts_with(path)), "{outcome:#?}");
        }
    }
}

#[test]
fn a_token_that_cannot_read_checks_still_sees_a_run_finish() {
    let scene = Scene::new(|pr| _ = pr.running("test"));
    scene.fake.edit(|world| world.viewer().kind = TokenKind::FineGrained);
    let outcome = scene.watch_one(Until::Change, false, &[|pr| _ = pr.check("test", Failure)]);
    assert_eq!((outcome.ending, outcome.ticks), (Ending::Happened, 2));
}

#[test]
fn lapsed_mergeability_drafts_and_our_own_notes_wake_nobody() {
    let scene = Scene::new(|pr| _ = pr.conflict());
    let script: [Change; 3] = [
        |pr| _ = pr.mergeable([Mergeable::Unknown]).comment(VIEWER, "<!-- drover:note a -->"),
        |pr| _ = pr.mergeable([Mergeable::Conflicting]),
        |pr| _ = pr.draft_review("bob"),
    ];
    let outcome = scene.watch_one(Until::Change, false, &script);
    assert_eq!((outcome.ending, outcome.ticks), (Ending::Ceiling, 6), "{:?}", outcome.paths());
}

#[test]
fn a_change_during_an_outage_is_seen_after_it() {
    let scene = Scene::new(busy);
    let outcome = scene.watch(Targets::Open, WatchOptions::default(), 30, &|pause| match pause {
        0 => {
            scene.pr(|pr| _ = pr.comments[0].edit("Looks wrong."));
            scene.fake.fault(When::containing("PullFacts").always(), Fault::BadGateway);
        }
        1 => scene.fake.fault(When::any().always(), Fault::BadGateway),
        _ => scene.fake.clear_faults(),
    });
    assert_eq!((outcome.ending, outcome.paths()), (Ending::Happened, vec!["/posts/alice"]));
}

#[test]
fn a_pull_request_that_opens_is_a_change_even_where_there_was_none() {
    let scene = Scene::new(|pr| _ = pr.close());
    let open = |_| scene.repo(|repo| _ = repo.open_pr(2, "other"));
    let outcome = scene.watch(Targets::Open, WatchOptions::default(), 5, &open);
    assert_eq!((outcome.ticks, outcome.paths()), (2, vec!["/state"]));
}

#[test]
fn a_raised_flag_ends_the_wait_within_the_pause() {
    let scene = Scene { stop: Some(AtomicBool::new(false)), ..Scene::new(busy) };
    let raise = |_| scene.stop.as_ref().unwrap().store(true, Relaxed);
    let outcome = scene.watch(Targets::Open, WatchOptions::default(), 5, &raise);
    assert_eq!((outcome.ending, outcome.ticks, outcome.sleeps.len()), (Ending::Cancelled, 1, 1));
}

#[test]
fn a_reviewer_whose_state_changes_by_the_clock_alone_wakes_the_wait() {
    let cases: [Change; 2] = [
        |pr| _ = pr.comment("coderabbitai[bot]", "Rate limit exceeded. Please wait 2 minutes."),
        |pr| _ = pr.comment("coderabbitai[bot]", "Review finished."),
    ];
    for prepare in cases {
        let outcome = Scene::new(prepare).watch_one(Until::Change, false, &[]);
        assert!(outcome.paths().iter().any(|path| path.starts_with("/reviewers/")), "{outcome:?}");
        assert_eq!(outcome.ending, Ending::Happened);
    }
}

#[test]
fn a_wait_for_a_change_in_nothing_cannot_succeed() {
    let outcome =
        Scene::new(|_| ()).watch(Targets::Named(Vec::new()), WatchOptions::default(), 5, &|_| ());
    assert_eq!((outcome.ending, outcome.ticks), (Ending::Impossible, 1));
}
