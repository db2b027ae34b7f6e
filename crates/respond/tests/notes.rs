//! Notes, against the fake GitHub. The binaries' tests cover the other writes.
#![cfg(test)]

use std::time::Duration;

use drover_facts::{Clock, PrNumber, SystemClock, Time};
use drover_fake_github::{FakeGitHub, Fault, When};
use drover_forge::{Connection, GitHub, ReadForge, Scope, Token};
use drover_respond::Responder;
use drover_review::note;

struct NoPauses;

impl Clock for NoPauses {
    fn now(&self) -> Time {
        SystemClock.now()
    }

    fn sleep(&self, _: Duration) {}
}

#[test]
fn a_note_is_made_once_and_then_edited_whatever_is_lost_and_however_old_the_facts() {
    let fake = FakeGitHub::start().unwrap();
    let forged = note("report", "Round 1.");
    fake.edit(|world| _ = world.repo("acme/widgets").open_pr(1, "feature").comment("kim", &forged));
    let connection =
        Connection::new(fake.url().parse().unwrap(), Token::new(fake.token()).unwrap());
    let forge = GitHub::new(connection, "acme/widgets".parse().unwrap());
    let read = || forge.pull_request(PrNumber(1), Scope::Conversation).unwrap();
    let cursors = tempfile::tempdir().unwrap();
    let responder = Responder::new(&forge, &NoPauses, cursors.path());

    let old = read();
    for text in ["Round 1.", "Round 2."] {
        fake.fault(When::write(), Fault::LostReply);
        assert!(responder.upsert_note(&old, "report", text).unwrap().was_written);
        assert!(!responder.upsert_note(&old, "report", text).unwrap().was_written);
    }
    let new = read();
    let bodies: Vec<&str> = new.activity.seen().iter().map(|entry| entry.body.as_str()).collect();
    assert_eq!(bodies, [forged, note("report", "Round 2.")]);

    fake.clear_log();
    responder.upsert_note(&new, "report", "Round 2.").unwrap();
    assert_eq!(fake.request_count(), 0);
}
