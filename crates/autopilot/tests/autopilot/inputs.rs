//! Mistakes in the policy and in an assessment.

use drover_autopilot::authority::Assessment;
use drover_gate::Authority;
use serde_json::json;

use crate::case::{ASSESSMENT, assessment, policy};

#[test]
fn an_authority_is_one_of_three_words() {
    for word in ["none", "ask", "auto"] {
        assert_eq!(word.parse::<Authority>().unwrap().to_string(), word);
    }
    assert!("yes".parse::<Authority>().unwrap_err().to_string().contains("none, ask or auto"));
}

#[test]
fn a_policy_that_would_protect_less_than_it_seems_to_is_refused() {
    let rule = |rest: &str| format!("human_review_paths: [{{pattern: a, {rest}}}]");
    let pattern = |text: &str| format!("policy_paths: ['{text}']");
    for (yaml, words) in [
        ("treshold: {}".to_owned(), "treshold"),
        ("thresholds: {max_commits: 10}".to_owned(), "rationale"),
        ("thresholds: {max_commits: -1}".to_owned(), "max_commits"),
        ("hosted_qa: ['']".to_owned(), "empty name"),
        (rule("id: a, reason: other"), "add a `detail`"),
        (rule("id: a, reason: release, detail: x"), "only with `other`"),
        (rule("id: a b, reason: release"), "one word"),
        (rule("id: a, reason: release}, {id: a, pattern: b, reason: policy"), "two"),
        (pattern("../db/**"), "names no path"),
        (pattern("!db"), "not supported"),
    ] {
        let mistake = policy(&yaml).unwrap_err();
        assert!(mistake.contains(words), "{yaml}: {mistake}");
    }
}

#[test]
fn a_limit_may_fall_freely_and_rise_with_a_rationale() {
    assert!(policy("thresholds: {max_commits: 1}").is_ok());
    assert!(policy("thresholds: {max_commits: 20}, threshold_relaxation: {rationale: x}").is_ok());
}

#[test]
fn an_assessment_must_be_whole_and_consistent() {
    for (changes, words) in [
        (json!({"security_auth_privacy": "no"}), "boolean"),
        (json!({"security_auth_privacy": null}), "boolean"),
        (json!({"securty": true}), "securty"),
        (json!({"provenance": "the-pull-request"}), "trusted-coordinator"),
        (json!({"safe_classification_complete": false}), "finish"),
        (json!({"safe_class": "tests"}), "strengthens-only"),
        (json!({"rollback_assessment": "not-applicable"}), "only with a safe class"),
    ] {
        let fault = assessment(changes).unwrap_err().to_string();
        assert!(fault.contains(words), "{words}: {fault}");
    }
    let twice = ASSESSMENT.replace('{', r#"{"public_compatibility": true,"#);
    assert!(Assessment::parse(&twice).unwrap_err().to_string().contains("duplicate"));
    let fenced = format!("```json\n{ASSESSMENT}```");
    assert!(Assessment::parse(&fenced).unwrap_err().to_string().contains("no fence"));
    assert!(Assessment::parse("{}").unwrap_err().to_string().contains("missing field"));
}

#[test]
fn an_assessment_saved_on_windows_reads_the_same() {
    let saved = format!("\u{feff}{}", ASSESSMENT.replace('\n', "\r\n"));
    let saved = drover_facts::decode_text(saved.as_bytes()).unwrap();
    assert_eq!(Assessment::parse(&saved).unwrap(), Assessment::parse(ASSESSMENT).unwrap());
}
