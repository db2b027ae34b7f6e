//! The maintainer's decision comment.

use drover_autopilot::authority::EligibilityVerdict;
use drover_classify::FinalState::*;
use drover_facts::{Activity, Actor};
use drover_forge::ForgeError;
use drover_gate::Authority::Auto;

use crate::case::{Case, HEAD, filled, now};

/// A change that fires two gates, and maya's comment that clears them.
fn gated() -> (Case, String) {
    let mut case = Case::changing(&["sdlc.yaml"]);
    case.totals().commits = 10;
    let comment = filled(&case.withheld(Auto), "maya");
    (case, comment)
}

#[track_caller]
fn assert_refused(case: &Case, words: &str) {
    let hold = case.withheld(Auto);
    assert_eq!(hold.state, ReadyHumanReviewRequired);
    assert!(hold.detail.contains(words), "{words}: {}", hold.detail);
}

#[test]
fn the_comment_that_the_hold_asks_for_clears_it_and_an_approve_flag_does_not() {
    let (mut case, comment) = gated();
    case.grants.approved = vec![HEAD.into()];
    assert_refused(&case, "autonomous-merge-policy-change, commit-count-limit");
    case.comment("Maya", &comment);
    case.comment("stranger", &comment);
    let report = case.report();
    assert_eq!(report.verdict, EligibilityVerdict::HumanApprovedForCurrentHead);
    assert_eq!(report.human_decision_evidence.unwrap().approved_by, "Maya");
}

#[test]
fn any_plain_yaml_will_do() {
    let (mut case, _) = gated();
    let comment = format!(
        "<!-- autonomous-merge-risk-decision:v1 -->\n---\ndecision: approve\nhead_sha: '{HEAD}'\n\
         triggered_gates:\n- autonomous-merge-policy-change\n- commit-count-limit\n\
         rollback_disposition: revert && redeploy\napproved_by: maya\nsource: human-pr-review\n\
         evidence: >\n  Asked R&D\n  twice\n...\n"
    );
    case.comment("maya", &comment);
    assert_eq!(case.report().human_decision_evidence.unwrap().evidence.trim(), "Asked R&D twice");
}

#[test]
fn a_comment_that_is_not_exact_is_refused_with_the_reason() {
    for (from, to, words) in [
        ("1234567890\"", "\"", "current head"),
        (",\"commit-count-limit\"", "", "not the list"),
        ("limit\"]", "limit\",\"more\"]", "not the list"),
        ("decision: approve", "decision: reject", "not `approve`"),
        ("\"maya\"", "\"dana\"", "not its author"),
        ("human-pr-comment", "agent", "`source`"),
        ("Read it all", "WHAT YOU CHECKED", "not filled in"),
        ("\n...", "\n...\nThanks!", "alone"),
        ("Read it all", "<!-- autonomous-merge-risk-decision:v1 -->", "alone"),
        ("\n...", "\ndecision: approve\n...", "seven keys"),
        ("\n...", "\nextra: 1\n...", "seven keys"),
        ("\n...", "\n---\nmore: 1\n...", "seven keys"),
        ("\"Revert\"", "&same Revert", "anchor"),
    ] {
        let (mut case, comment) = gated();
        case.comment("maya", &comment.replace(from, to));
        assert_refused(&case, words);
    }
}

#[test]
fn only_the_untouched_words_of_a_person_who_may_write_count() {
    fn posted(case: &mut Case) -> &mut Activity {
        &mut case.facts.activity.seen_mut()[0]
    }
    type Change = fn(&mut Case);
    let rows: [(Change, &str); 5] = [
        (|it| posted(it).author = Some(Actor::bot("maya")), "not a person"),
        (|it| posted(it).author = None, "not a person"),
        (
            |it| {
                let trust =
                    drover_review::Trust { bots: vec!["maya".into()], ..Default::default() };
                it.options.review =
                    drover_review::Policy::new(vec![], trust).unwrap().without_bot_accounts();
            },
            "not a person",
        ),
        (|it| posted(it).edited_at = Some(now()), "edited"),
        (|it| drop(it.evidence.writers.insert("maya".into(), Ok(false))), "may not write"),
    ];
    for (change, words) in rows {
        let (mut case, comment) = gated();
        case.comment("maya", &comment);
        change(&mut case);
        assert_refused(&case, words);
    }
}

#[test]
fn a_comment_that_drover_signed_is_no_decision() {
    let (mut case, comment) = gated();
    case.comment("maya", &drover_review::note_on(case.facts.number, "walkthrough", &comment));
    assert_refused(&case, "alone");
}

#[test]
fn a_permission_that_cannot_be_read_is_missing_evidence() {
    let (mut case, comment) = gated();
    case.comment("maya", &comment);
    case.evidence.writers.insert("maya".into(), Err(ForgeError::Forbidden("admins only".into())));
    let hold = case.withheld(Auto);
    assert_eq!(hold.state, AutonomousMergeEvidenceUnknown);
    assert!(hold.detail.contains("whether maya may write"));
}

#[test]
fn it_counts_as_a_browser_or_a_phone_sends_it() {
    for (from, to) in [
        ("\n", "\r\n"),
        ("\n", " \t\r\n"),
        ("\n...", "\n...\u{a0}\r\n\r\n"),
        ("<!-- autonomous", "\r\n <!-- Autonomous"),
        ("-->\n", "-->\n\n"),
        ("decision: approve", "Decision: Approve"),
        ("\"maya\"", "\"@MAYA\""),
        ("human-pr-comment", "Human-PR-comment"),
    ] {
        let (mut case, comment) = gated();
        case.comment("maya", &comment.replace(from, to));
        assert!(case.merges(Auto), "{to:?}: {:?}", case.report().refused_decisions);
    }
}
