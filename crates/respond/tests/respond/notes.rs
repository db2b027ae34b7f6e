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
