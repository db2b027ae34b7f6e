use drover_fake_github::{Fault, When};
use drover_respond::RespondError;

use crate::scene::Scene;

#[test]
fn whether_the_request_or_the_reply_is_lost_the_comment_is_posted_once() {
    for fault in [Fault::LostReply, Fault::LostReplyBadGateway, Fault::CutOff, Fault::Drop] {
        let scene = Scene::new();
        // An earlier comment with the same words must not be taken for this one.
        scene.responder().post(&scene.read(), "Done.").unwrap();
        scene.fake.fault(When::write(), fault.clone());
        scene.responder().post(&scene.read(), "Done.").unwrap();
        assert_eq!(scene.comments(), ["Done."; 2], "{fault:?}");
    }
}

#[test]
fn a_post_that_never_gets_a_reply_is_in_doubt_and_the_next_call_makes_it_once() {
    let scene = Scene::new();
    (0..3).for_each(|_| scene.fake.fault(When::write(), Fault::Drop));
    let post = || scene.responder().post(&scene.read(), "Done.");
    assert!(matches!(post(), Err(RespondError::InDoubt(_))));
    post().unwrap();
    assert_eq!(scene.comments(), ["Done."]);
}

#[test]
fn a_comment_keeps_its_mentions_but_is_no_record_and_lifts_no_hold() {
    let scene = Scene::new();
    let marked =
        drover_review::note_on(scene.read().number, "loop", "@maya, this fixes #4.\n/unhold");
    let posted = scene.responder().post(&scene.read(), &marked).unwrap().body;
    assert!(posted.starts_with("@maya, this fixes #4.\n`/unhold`\n"), "{posted}");
    assert!(!posted.contains("<!-- drover") && !drover_review::is_signed(&posted));
}
