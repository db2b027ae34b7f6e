//! Where the verdict and readiness agree, and where pr-check's rules make them differ.

use drover_classify::facts::{MergeState, PrFacts};
use drover_classify::{Outcome, ReadinessOptions, VerdictOptions, assess, classify, read_checks};

use crate::pull::{Change, check, comment, green_but, now, require};
use crate::readiness::blockers;

fn limited(facts: &mut PrFacts) {
    check(facts, "CodeRabbit", "failure").description = Some("Review rate limited".into());
}

fn both(facts: &PrFacts) -> (String, String) {
    let verdict = classify(facts, |_| true, &VerdictOptions::default(), now());
    let readiness = assess(facts, &ReadinessOptions::default(), now());
    (format!("{} {}", verdict.verdict, verdict.reason), blockers(&readiness))
}

#[test]
fn a_limited_bots_red_check_is_red_to_nobody() {
    let facts = green_but(limited);
    assert_eq!(both(&facts), ("CLEAN checks passing; awaiting review".into(), String::new()));
    let reading = read_checks(&facts, &Default::default(), &Default::default(), now());
    assert_eq!(reading.with(Outcome::Failed).count(), 0);

    let failed = green_but(|it| _ = check(it, "CodeRabbit", "failure"));
    assert_eq!(both(&failed), ("CI-FAILED CodeRabbit".into(), "checks-failed:work".into()));
}

#[test]
fn the_verdict_says_what_to_do_now_and_readiness_whether_to_merge() {
    #[rustfmt::skip]
    let table: &[(&str, &str, &str, Change)] = &[
        ("waiting is nothing to do", "CLEAN checks pending", "checks-pending:wait", |it| _ = check(it, "e2e", "queued")),
        ("an unusable result is no failure", "CLEAN checks unknown", "checks-unknown:wait", |it| _ = check(it, "e2e", "stale")),
        ("no checks are taken at their word", "CLEAN no checks configured", "checks-missing:wait", |it| it.checks = Default::default()),
        ("only billing and approval block CI", "CLEAN checks pending", "checks-blocked:person", |it| { limited(it); require(it, "CodeRabbit"); }),
        ("a draft is not a verdict", "CLEAN checks passing", "draft:person", |it| it.is_draft = true),
        ("any new comment wants a response", "NEEDS-RESPONSE", "", |it| _ = comment(it, "alice")),
        ("a queue does not excuse drift", "BEHIND", "", |it| (it.behind, it.has_merge_queue) = (Some(2), true)),
        ("drift is never the forge's word", "CLEAN", "behind:work", |it| (it.behind, it.merge_state_status) = (None, Some(MergeState::Behind))),
    ];
    for (difference, verdict, held, change) in table {
        let (said, blockers) = both(&green_but(change));
        assert!(said.starts_with(verdict), "{difference}: {said}");
        assert_eq!(blockers, *held, "{difference}");
    }
}
