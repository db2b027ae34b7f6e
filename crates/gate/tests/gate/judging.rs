//! The policy, the trust lists and the look-ups, in one call.

use std::convert::Infallible;

use drover_facts::{PrNumber, SystemClock};
use drover_gate::{Gate, GateError, GateOptions, Judgement, TRUST_FILE, TrustLists};

use crate::hub::{Hub, blockers};

const AWAITS_MAYA: &str = "drover: {reviewers: ['human:maya']}";

fn lists(text: &str) -> TrustLists {
    TrustLists::parse("lists.yml", Ok::<_, Infallible>(text.to_owned())).unwrap()
}

#[test]
fn a_green_pull_request_is_judged_ready_in_one_request() {
    let hub = Hub::new(|_| ());
    assert!(hub.judge(GateOptions::default()).unwrap().readiness.proof().is_some());
    assert_eq!(hub.fake.request_count(), 1);
}

#[test]
fn the_bases_policy_governs_whatever_the_head_says() {
    let hub = Hub::with_policy(AWAITS_MAYA);
    hub.repo(|repo| _ = repo.pr(1).head_commit().file("sdlc.yaml", "drover: {}"));
    assert!(!hub.judge(GateOptions::default()).unwrap().readiness.ready);
}

#[test]
fn the_callers_reviewers_replace_the_policys_and_an_unknown_one_is_misuse() {
    let hub = Hub::with_policy(AWAITS_MAYA);
    hub.repo(|repo| _ = repo.pr(1).approve("lee"));
    let asking = |name: &str| GateOptions { reviewers: vec![name.into()], ..Default::default() };
    assert!(hub.judge(asking("human:lee")).unwrap().readiness.ready);

    let gate = Gate::new(&hub.forge, &SystemClock, asking("nobody"));
    assert_eq!(gate.misuse(), Ok(()));
    assert!(gate.read(PrNumber(1)).is_err());
    assert!(matches!(gate.misuse(), Err(GateError::Reviewers(_))));
}

#[test]
fn the_first_trust_lists_that_are_found_decide_whether_a_strangers_thread_is_work() {
    let (sam, lee) = ("trusted_users: [sam]", "trusted_users: [lee]");
    for (callers, policy, trunks, own, needs) in [
        (None, None, None, None, "person"),
        (None, None, None, Some(sam), "work"),
        (None, None, Some(lee), Some(sam), "person"),
        (None, None, Some(sam), None, "work"),
        (None, Some("drover: {trust: {users: [lee]}}"), Some(sam), None, "person"),
        (Some(sam), Some("drover: {trust: {users: [lee]}}"), None, None, "work"),
    ] {
        let hub = Hub::new(|repo| {
            policy.map(|text| repo.file("main", "sdlc.yaml", text));
            trunks.map(|text| repo.file("main", TRUST_FILE, text));
            repo.stranger("sam");
        });
        hub.repo(|repo| _ = repo.pr(1).thread("sam", "src/lib.rs", 3, "This leaks."));
        let (trust, fallback_trust) = (callers.map(lists), own.map(lists).map(Ok));
        let judgement = hub.judge(GateOptions { trust, fallback_trust, ..Default::default() });
        assert_eq!(blockers(&judgement.unwrap()), [format!("threads-unresolved ({needs})")]);
    }
}

#[test]
fn saved_facts_are_judged_as_they_were_live() {
    let hub = Hub::with_policy(AWAITS_MAYA);
    let live = hub.judge(GateOptions::default()).unwrap();
    let saved = Judgement::of_saved(live.facts, &GateOptions::default(), Default::default());
    assert_eq!(saved.unwrap().readiness, live.readiness);
}

#[test]
fn another_head_than_the_expected_one_has_no_proof() {
    let judgement = Hub::new(|_| ()).judge(GateOptions::default()).unwrap();
    let head = judgement.facts.head_sha.clone();
    assert!(judgement.clone().expecting(head.as_ref()).readiness.ready);
    assert_eq!(blockers(&judgement.expecting(Some(&"0123456".into()))), ["head-moved (wait)"]);
}

#[test]
fn a_reading_older_than_a_hold_does_not_lift_it_and_a_newer_one_does() {
    let hub = Hub::new(|_| ());
    let gate = Gate::new(&hub.forge, &SystemClock, GateOptions::default());
    let before = gate.read(PrNumber(1)).unwrap().facts;
    hub.fake.edit(|world| world.advance(1));
    hub.repo(|repo| _ = repo.pr(1).label("do-not-merge"));
    assert_eq!(blockers(&gate.read(PrNumber(1)).unwrap()), ["held (person)"]);
    assert_eq!(blockers(&gate.judge(before).unwrap()), ["incomplete (wait)"]);

    hub.repo(|repo| _ = repo.pr(1).unlabel("do-not-merge"));
    assert!(gate.read(PrNumber(1)).unwrap().readiness.ready);
}
