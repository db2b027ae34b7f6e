//! What fires a gate under `auto`, and what counts as missing evidence.

use drover_autopilot::authority::{Decision, EligibilityVerdict, authorise};
use drover_classify::FinalState::*;
use drover_facts::{ActivityKind, PolicyFile, ReviewState, build};
use drover_gate::Authority::Auto;
use drover_review::{ReviewerState, ReviewerStatus};
use serde_json::json;

use crate::case::{Case, HEAD, assessment, filled};

const POLICY: &str = "autonomous-merge-policy-change";

type Change = fn(&mut Case);

#[test]
fn a_small_change_merges_with_a_report() {
    let case = Case::changing(&["src/lib.rs"]);
    assert!(case.merges(Auto));
    let report = serde_json::to_value(case.report()).unwrap();
    assert_eq!(report["verdict"], "autonomous-merge-eligible");
    assert_eq!(report["head_sha"], HEAD);
    assert_eq!(report["policy_provenance"], "the defaults, since main has no sdlc.yaml");
    let metrics =
        json!({"changed_files": 1, "changed_lines": 1, "commits": 1, "reviewed_heads": 0});
    assert_eq!(report["metrics"], metrics);
}

#[test]
fn each_limit_fires_one_past_it() {
    for (size, gates) in [
        ((29, 999, 9), &[][..]),
        ((30, 999, 9), &["changed-files-limit"]),
        ((29, 1000, 9), &["changed-lines-limit"]),
        ((29, 999, 10), &["commit-count-limit"]),
    ] {
        let mut case = Case::changing(&["a"]);
        let totals = case.totals();
        (totals.files, totals.lines, totals.commits) = size;
        assert_eq!(case.report().triggered_gates, gates);
        assert_eq!(case.merges(Auto), gates.is_empty());
    }
}

#[test]
fn paths_fire_under_either_name_of_a_rename() {
    let policy = "policy_paths: ['ci/*'], generated_paths: ['gen/**'], \
                  human_review_paths: [{id: db, pattern: 'db/**', reason: migration}]";
    for (path, gates) in [
        ("sdlc.yaml", &[POLICY][..]),
        ("crates/x/agents.md", &[POLICY]),
        ("ci/gate", &[POLICY]),
        ("ci/deeper/gate", &[POLICY]),
        ("tools/ci/gate", &[]),
        ("db/2026/a\nb.sql", &["repo-path:db"]),
        ("db/AGENTS.md", &[POLICY, "repo-path:db"]),
        ("src/db/a.rs", &[]),
        ("gen/a.rs", &[]),
    ] {
        assert_eq!(Case::changing(&[path]).under(policy).report().triggered_gates, gates, "{path}");
        let mut renamed = Case::changing(&["harmless"]).under(policy);
        renamed.evidence.files[0].previous_path = Some(path.into());
        assert_eq!(renamed.report().triggered_gates, gates, "from {path}");
    }
}

#[test]
fn each_risk_in_an_assessment_fires_its_gate() {
    for (key, gate) in [
        ("architectural_product_judgment", "architectural-product-judgment"),
        ("unresolved_maintainer_concern", "architectural-product-judgment"),
        ("infrastructure_delivery", "infrastructure-delivery"),
        ("irreversible_external_effect", "irreversible-external-effect"),
        ("persistent_data_storage", "persistent-data-storage"),
        ("public_compatibility", "public-compatibility"),
        ("security_auth_privacy", "security-auth-privacy"),
    ] {
        let mut case = Case::changing(&["a"]);
        case.grants.assessment = Some(assessment(json!({ key: true })));
        assert_eq!(case.report().triggered_gates, [gate]);
        assert_eq!(case.withheld(Auto).state, ReadyHumanReviewRequired);
    }
}

#[test]
fn a_safe_class_must_fit_its_group_and_waives_no_gate() {
    let policy = "require_assessment: true, \
                  safe_path_groups: {documentation: {include: ['**/*.md'], exclude: ['legal/**']}}";
    for (path, verdict) in [
        ("README.md", EligibilityVerdict::AutonomousMergeEligible),
        ("AGENTS.md", EligibilityVerdict::HumanApprovalRequired),
        ("legal/terms.md", EligibilityVerdict::Unknown),
        ("src/lib.rs", EligibilityVerdict::Unknown),
    ] {
        let mut case = Case::changing(&[path]).under(policy);
        let changes = json!({
            "safe_class": "documentation", "rollback_assessment": "not-applicable", "head_sha": HEAD,
        });
        case.grants.assessment = Some(assessment(changes));
        assert_eq!(case.report().verdict, verdict, "{path}");
    }
}

#[test]
fn many_reviewed_heads_are_reported_and_not_enforced() {
    let mut case = Case::changing(&["a"]);
    for commit in ["a1", "a2", "a3", "a3", "a4"] {
        let review = case.comment("maya", "");
        (review.kind, review.review_state) = (ActivityKind::Review, Some(ReviewState::Commented));
        review.commit_sha = Some(commit.into());
    }
    assert_eq!(case.report().metrics.unwrap().reviewed_heads, 4);
    assert_eq!(case.report().shadow_triggered_gates, ["reviewed-heads-limit"]);
    assert!(case.merges(Auto));
}

#[test]
fn a_dropped_reviewer_needs_a_person() {
    let mut case = Case::changing(&["a"]);
    let mut readiness = case.readiness();
    readiness.reviewers.push(drover_facts::build!(ReviewerStatus {
        name: "coderabbit".into(),
        state: ReviewerState::Dropped
    }));
    let decide = |case: &Case| {
        let judgement = drover_gate::Judgement { readiness: readiness.clone(), ..case.judgement() };
        authorise(Auto, &judgement, &case.evidence, &case.grants)
    };
    let Decision::Withhold(hold) = decide(&case) else { panic!("it merged") };
    assert_eq!(hold.state, ReadyHumanReviewRequired);
    assert!(hold.detail.contains("reviewer-dropped:coderabbit"));
    case.comment("maya", &filled(&hold, "maya"));
    assert!(matches!(decide(&case), Decision::Merge(_)));
}

#[test]
fn nothing_clears_missing_evidence() {
    let rows: [(Change, &str, bool); 8] = [
        (
            |it| {
                it.evidence.gap = Some(drover_forge::ForgeError::Rejected("refused".into()).into())
            },
            "refused",
            false,
        ),
        (|it| it.evidence.totals = None, "not read at this head", true),
        (|it| it.totals().head = "ffff".into(), "not read at this head", true),
        (|it| it.totals().base_ref = "next".into(), "not read at this head", true),
        (
            |it| it.facts.policy = Some(build!(PolicyFile { branch: "feature".into() })).into(),
            "not read from the base",
            true,
        ),
        (
            |it| it.policy = crate::case::policy("require_assessment: true").unwrap(),
            "demands",
            false,
        ),
        (
            |it| {
                it.grants.assessment =
                    Some(Err(drover_autopilot::authority::InvalidAssessment::Tracked))
            },
            "git tracks it",
            false,
        ),
        (
            |it| it.grants.assessment = Some(assessment(json!({"head_sha": "ff"}))),
            "head_sha",
            false,
        ),
    ];
    for (change, words, is_transient) in rows {
        let mut case = Case::changing(&["sdlc.yaml"]);
        case.comment("maya", &filled(&case.withheld(Auto), "maya"));
        case.grants.approved = vec![HEAD.into()];
        assert!(case.merges(Auto));
        change(&mut case);
        let hold = case.withheld(Auto);
        assert_eq!(
            (hold.state, hold.is_transient),
            (AutonomousMergeEvidenceUnknown, is_transient),
            "{words}"
        );
        assert!(hold.detail.contains(words) && hold.detail.contains(HEAD), "{}", hold.detail);
        assert_eq!(hold.decision_comment, None);
    }
}

#[test]
fn a_deferral_of_more_than_a_nit_needs_a_maintainer() {
    for (words, gates) in
        [("_🔴 Critical_", &["finding-deferred"][..]), ("_🧹 Nitpick_ | _🔵 Trivial_", &[])]
    {
        let mut case = Case::changing(&["a"]);
        let talk = json!({
            "number": 38,
            "threads": [{"id": "T1", "location": {"path": "a", "line": 1}}],
            "activity": [
                {"kind": "review-comment", "threadId": "T1",
                 "body": format!("{words}\n\nEscape the name.")},
                {"kind": "review-comment", "threadId": "T1", "author": "sam", "body": "Deferred."}
            ],
            "author": "sam",
        });
        let talk = drover_facts::PrFacts::from_json(&talk.to_string()).unwrap();
        (case.facts.threads, case.facts.activity) = (talk.threads, talk.activity);
        (case.facts.author, case.facts.repository.cannot_resolve_threads) = (talk.author, true);
        case.facts.activity.seen_mut()[0].author = Some(drover_facts::Actor::bot("coderabbitai"));
        assert!(case.merges(Auto), "{:?}", case.readiness().blockers);

        let key = &drover_review::findings(&case.facts, &case.options.review)[0].dedup_key;
        case.facts.body = format!("## Left undone\n\n- `{key}`: Later.\n");
        assert_eq!(case.report().triggered_gates, gates);
    }
}
