//! Diagnoses, from surveys that are made up.
#![cfg(test)]

use drover_doctor::{Fitness, Survey, check_file, first_file};
use drover_facts::{Actor, CiSigns, MergeMethod, PolicyFile, PrFacts, build};
use drover_forge::{Access, Quota};

fn survey(policy: &str) -> Survey {
    let mut base = build!(PrFacts { base_ref: "main".into(), base_sha: Some("abc".into()) });
    base.repository.merge_methods = vec![MergeMethod::Squash];
    base.policy = Some(build!(PolicyFile { text: policy.into() })).into();
    let pull = r#"{"checks": {"rows": [{"name": "test", "state": "success"}]}, "activity": [{"author": {"login": "coderabbitai", "isBot": true}}]}"#;
    let pull = PrFacts::from_json(pull).unwrap();
    Survey {
        is_gitea: false,
        viewer: Ok(Actor::person("maya")),
        access: Access {
            base,
            scopes: Some(vec!["repo".into(), "workflow".into()]),
            ..Access::default()
        },
        signs: Ok(build!(CiSigns { recent: vec![pull.checks.rows.seen().clone()] })),
        recent: vec![Ok(pull)],
        own_file: None,
        quotas: Vec::new(),
    }
}

#[test]
fn only_what_is_amiss_is_more_than_ok() {
    type Change = fn(&mut Survey);
    let cases: [(&str, Change, &str); 10] = [
        ("", |_| (), ""),
        ("drover: {reviewers: [coderabbit, 'human:maya']}", |_| (), ""),
        ("drover: {reviewers: [codex]}", |_| (), "note reviewers"),
        ("drover: {checks: {expect: never}}", |_| (), "note ci"),
        ("", |it| it.signs = Ok(CiSigns::default()), "note ci"),
        (
            "drover: {merge: {allow_behind: true}}",
            |it| it.access.base.rules.seen_mut().requires_up_to_date = true,
            "note rules",
        ),
        (
            "",
            |it| it.own_file = Some("drover: {merge: {method: rebase}}".into()),
            "mend method, note config",
        ),
        ("a: 1\n", |it| it.own_file = Some("a: 1\r\n".into()), ""),
        ("", |it| it.access.scopes = Some(vec!["repo".into()]), "note permissions"),
        (
            "",
            |it| it.quotas = vec![Quota { limit: 5000, remaining: 900, ..Quota::default() }],
            "note quota",
        ),
    ];
    for (policy, change, expected) in cases {
        let mut survey = survey(policy);
        change(&mut survey);
        let amiss = survey.diagnose().into_iter().filter(|it| it.status != Fitness::Ok);
        assert_eq!(
            Vec::from_iter(amiss.map(|it| format!("{} {}", it.status, it.topic))).join(", "),
            expected,
            "{policy}"
        );
    }
}

#[test]
fn a_first_file_is_valid_with_and_without_its_comments() {
    let text = first_file(&survey(""), Some("codex"), Some("go test ./..."));
    assert!(text.contains("# reviewers: [coderabbit]"), "{text}");
    for text in [text.replace("\n  # ", "\n  "), text] {
        assert_eq!(check_file("it", &text)[0].detail, "it is valid", "{text}");
    }
}
