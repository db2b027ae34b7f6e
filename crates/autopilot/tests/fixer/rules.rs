//! The pure parts, as tables.

use drover_autopilot::Guard;
use drover_autopilot::fixer::{Change, Conflict, judge_changes, judge_ledger, risky_paths};
use drover_facts::Sha;
use serde_json::json;

fn guard(path: &str, before: &str, after: &str, conflict: Option<[&str; 2]>) -> Option<Guard> {
    let conflict =
        conflict.map(|[ancestor, base]| Conflict { ancestor: ancestor.into(), base: base.into() });
    let change = Change { path: path.into(), before: before.into(), after: after.into(), conflict };
    judge_changes(&[change], &[]).err().map(|stop| stop.guard)
}

#[test]
fn each_kind_of_change_has_its_guard() {
    for (path, before, after, expected) in [
        (
            "lib.rs",
            "#[test] fn a() { b() }",
            "#[test] #[ignore] fn a() { b() }",
            Some(Guard::TestsWeakened),
        ),
        ("lib.rs", "fn a() {}", "#[allow(unused)] fn a() {}", Some(Guard::ChecksSilenced)),
        ("check.sh", "pytest", "pytest || true", Some(Guard::ChecksSilenced)),
        (".woodpecker/test.yml", "", "", Some(Guard::WorkflowChanged)),
        (".github/actions/test/action.yml", "", "", Some(Guard::WorkflowChanged)),
        ("Jenkinsfile", "", "", Some(Guard::WorkflowChanged)),
        ("app.py", "assert ready\n", "", None),
        ("src/latest.c", "assert(n);", "", None),
        (".github/CODEOWNERS", "", "* @sam", None),
        ("docs/.github/workflows/ci.yml", "", "on: push", None),
    ] {
        assert_eq!(guard(path, before, after, None), expected, "{path}");
    }
}

#[test]
fn a_conflict_over_a_value_may_take_either_sides_but_no_third() {
    let test = |value: u8| format!("def test_a():\n    assert total() == {value}\n");
    let resolved = |value| guard("test_a.py", &test(2), &test(value), Some([&test(1), &test(3)]));
    assert_eq!([2, 3, 4].map(resolved), [None, None, Some(Guard::TestsWeakened)]);
}

#[test]
fn instructions_hooks_scripts_and_workflows_are_risky() {
    let paths = [".husky/pre-commit", "a/CLAUDE.md", "scripts/ci", "src/lib.rs"].map(String::from);
    assert_eq!(risky_paths(&paths), paths[..3]);
}

#[test]
fn a_ledger_answers_each_finding_with_its_evidence() {
    let commits = [Sha::from("abcdef0123456789")];
    let judge =
        |row: &serde_json::Value| judge_ledger(row.to_string().as_bytes(), &["k"], &[], &commits);
    for (verdict, commit, reply, said) in [
        ("fixed", None, Some("Done."), "needs a commit_sha"),
        ("upgraded", Some("abc"), None, "needs a commit_sha"),
        ("fixed", Some("1234567"), None, "not a commit of this round"),
        ("deferred", None, None, "needs its reason"),
        ("pushed-back", None, Some(" "), "needs its reason"),
        ("stale", None, Some("Gone."), "about this head"),
    ] {
        let row = json!({"dedup_key": "k", "verdict": verdict, "commit_sha": commit, "reply_draft": reply});
        assert!(judge(&row).unwrap_err().detail.contains(said), "{row}");
    }
    let stale = br#"{"dedup_key": "k", "verdict": "stale"}"#;
    assert_eq!(judge_ledger(stale, &["k"], &["k"], &commits).unwrap().len(), 1);
    let row = |key| json!({"dedup_key": key, "verdict": "fixed", "commit_sha": "ABCDEF0"});
    assert!(judge(&json!([row("k"), row("x")])).unwrap_err().detail.contains("no finding x"));
    assert_eq!(judge(&row("k")).unwrap()[0].commit_sha.as_deref(), Some("abcdef0123456789"));
}
