use drover_facts::PrNumber;
use drover_fake_github::{Fault, VIEWER, When};
use drover_review::note_on;

use crate::scene::Scene;

#[test]
fn a_note_is_made_once_and_then_edited_whatever_is_lost_and_however_old_the_facts() {
    let scene = Scene::new();
    let forged = note_on(PrNumber(1), "report", "Round 1.");
    scene.pr(|pr| _ = pr.comment("kim", &forged));
    let (responder, old) = (scene.responder(), scene.read());
    for text in ["Round 1.", "Round 2."] {
        scene.fake.fault(When::write(), Fault::LostReply);
        assert!(responder.upsert_note(&old, "report", text).unwrap().was_written);
        assert!(!responder.upsert_note(&old, "report", text).unwrap().was_written);
    }
    assert_eq!(scene.comments(), [forged, note_on(PrNumber(1), "report", "Round 2.")]);

    let new = scene.read();
    scene.fake.clear_log();
    responder.upsert_note(&new, "report", "Round 2.").unwrap();
    assert_eq!(scene.fake.request_count(), 0);
}

#[test]
fn our_own_paste_of_another_pull_requests_note_is_not_written_over() {
    let scene = Scene::new();
    let pasted = note_on(PrNumber(2), "report", "Round 4.");
    scene.pr(|pr| _ = pr.comment(VIEWER, &pasted));
    scene.responder().upsert_note(&scene.read(), "report", "Round 1.").unwrap();
    assert_eq!(scene.comments(), [pasted, note_on(PrNumber(1), "report", "Round 1.")]);
}

#[test]
fn a_note_on_the_diff_is_opened_once_and_is_no_open_thread() {
    let scene = Scene::new();
    scene.pr(|pr| _ = pr.changes(&["src/db.rs"]));
    let old = scene.read();
    scene.fake.fault(When::write(), Fault::LostReply);
    for was_written in [true, false] {
        let noted = scene.responder().open_note_thread(&old, "step-1", "src/db.rs", "It opens.");
        assert_eq!(noted.unwrap().was_written, was_written);
    }
    let facts = scene.read();
    assert_eq!(facts.threads.seen().len(), 1);
    assert_eq!(drover_review::open_threads(&facts, &Default::default()), []);
}
