use std::thread;

use drover_fake_github::{Fault, VIEWER, When};
use drover_respond::{Receipt, RespondError};
use drover_review::{Disposition, Feedback, FindingVerdict, Policy, Resolving};

use crate::scene::{RABBIT, REPO, Scene};

const KEY: &str = "src/db.rs:close-pool-first";
const REPLY: &str = "addPullRequestReviewThreadReply";

/// A bot's thread, and a pushed fix.
fn fixed() -> Scene {
    let scene = Scene::new();
    scene.pr(|pr| {
        pr.thread(RABBIT, "src/db.rs", 7, "Close the pool first.");
        pr.push();
    });
    scene
}

/// Says that the head fixes each of these findings.
fn answer(scene: &Scene, keys: &[&str]) -> Result<Receipt, RespondError> {
    let commit_sha = Some(scene.pr(|pr| pr.head.clone()));
    let row = |key: &&str| Disposition {
        commit_sha: commit_sha.clone(),
        ..Disposition::new(*key, FindingVerdict::Fixed)
    };
    let rows: Vec<_> = keys.iter().map(row).collect();
    scene.responder().answer(&scene.read(), &Policy::default(), &rows, Resolving::Bots, false)
}

/// How many comments each thread has, and whether it is resolved.
fn threads(scene: &Scene) -> Vec<(usize, bool)> {
    scene.pr(|pr| {
        pr.threads.iter().map(|it| (it.comments.len(), it.resolved_by.is_some())).collect()
    })
}

fn open_keys(scene: &Scene) -> Vec<String> {
    let open = Feedback::open(&scene.read(), &Policy::default()).findings;
    open.into_iter().map(|finding| finding.dedup_key).collect()
}

#[test]
fn an_unsent_review_stops_everything_and_is_left_as_it_was() {
    let scene = fixed();
    scene.pr(|pr| _ = pr.draft_review(VIEWER));
    assert!(answer(&scene, &[KEY]).unwrap_err().to_string().contains("unsent review"));
    assert!(scene.writes().is_empty());
}

#[test]
fn a_reply_that_vanishes_into_a_new_draft_is_not_reported_and_its_thread_stays_open() {
    let scene = fixed();
    scene.fake.before(When::write(), |world| _ = world.repo(REPO).pr(1).draft_review(VIEWER));
    let receipt = answer(&scene, &[KEY]).unwrap();
    assert!(receipt.replied.is_empty() && receipt.failures[0].reason.contains("unsent review"));
    assert_eq!(scene.writes(), [REPLY]);
    assert_eq!(open_keys(&scene), [KEY]);
}

#[test]
fn a_comment_that_lands_beside_our_reply_keeps_the_thread_open() {
    let scene = fixed();
    scene.fake.before(When::write(), |world| {
        world.repo(REPO).pr(1).reply(0, "maya", "The cache leaks too.");
    });
    assert!(answer(&scene, &[KEY]).unwrap().failures[0].reason.contains("read the findings again"));
    assert_eq!(threads(&scene), [(3, false)]);
    assert_eq!(open_keys(&scene), [KEY]);
}

#[test]
fn whichever_request_or_reply_is_lost_the_thread_is_answered_once() {
    for fault in [Fault::LostReply, Fault::Drop] {
        for write in 0..2 {
            let scene = fixed();
            scene.fake.fault(When::write().after(write), fault.clone());
            assert!(answer(&scene, &[KEY]).unwrap().is_complete());
            assert_eq!(threads(&scene), [(2, true)], "{fault:?} at write {write}");
        }
    }
}

#[test]
fn several_runs_at_once_reply_once() {
    let scene = &fixed();
    let (facts, head) = (&scene.read(), scene.pr(|pr| pr.head.clone()));
    let rows =
        &[Disposition { commit_sha: Some(head), ..Disposition::new(KEY, FindingVerdict::Fixed) }];
    let run = || scene.responder().answer(facts, &Policy::default(), rows, Resolving::Bots, false);
    thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(|| run().unwrap())));
    assert_eq!(scene.writes(), [REPLY, "resolveReviewThread"]);
}

#[test]
fn words_that_arrive_just_before_the_resolve_reopen_the_thread_whether_or_not_the_forge_will() {
    for (is_refused, expected) in [(false, (3, false)), (true, (4, true))] {
        let scene = fixed();
        scene.fake.before(When::write().after(1), |world| {
            world.repo(REPO).pr(1).reply(0, "maya", "The cache leaks too.");
        });
        if is_refused {
            scene.fake.fault(When::write().after(2), Fault::message(403, "Not accessible"));
        }
        let receipt = answer(&scene, &[KEY]).unwrap();
        assert!(receipt.resolved.is_empty() && receipt.failures[0].is_transient, "{receipt:?}");
        assert_eq!((threads(&scene), open_keys(&scene)), (vec![expected], vec![KEY.to_owned()]));

        scene.pr(|pr| _ = pr.push());
        assert!(answer(&scene, &[KEY]).unwrap().is_complete());
        assert!(threads(&scene)[0].1 && open_keys(&scene).is_empty());
    }
}

#[test]
fn a_rate_limit_ends_the_writes_and_each_that_is_left_is_named() {
    let scene = fixed();
    scene.pr(|pr| {
        pr.thread(RABBIT, "src/db.rs", 20, "Check for null.");
        pr.thread(RABBIT, "src/db.rs", 30, "Rename it.");
        pr.push();
    });
    let keys = [KEY, "src/db.rs:check-null", "src/db.rs:rename"];
    let limit = Fault::message(403, "You have exceeded a secondary rate limit");
    scene.fake.fault(When::write().after(1), limit);
    let receipt = answer(&scene, &keys).unwrap();
    assert_eq!(scene.writes(), [REPLY; 2]);
    assert!(receipt.failures.iter().all(|it| it.is_transient), "{receipt:?}");
    assert_eq!((receipt.replied.len(), receipt.failures.len()), (1, 3));
}
