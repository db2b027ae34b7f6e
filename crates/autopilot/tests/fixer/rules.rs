//! The pure parts, as tables.

use drover_autopilot::fixer::{Change, judge_changes, judge_ledger, risky_paths};
use drover_facts::Sha;
use proptest::prelude::*;
use serde_json::json;

/// A file, its one test, its assertion, its comment mark, and edits that skip it.
type Sample =
    (&'static str, &'static str, &'static str, &'static str, &'static [[&'static str; 2]]);

const SAMPLES: [Sample; 6] = [
    (
        "src/sum.rs",
        "#[tokio::test]\nasync fn adds() {\n    let all = \"src/*\";\nCHECK\n}\n/* end */",
        "assert_eq!(sum(), 2);",
        "//",
        &[["async", "#[ignore = \"slow\"] async"], ["async", "#[cfg(any())] async"]],
    ),
    (
        "web/sum.spec.ts",
        "it('adds', () => {\nCHECK\n});",
        "get('http://a'); expect(sum()).toBe(2);",
        "//",
        &[["it(", "it.skip("], ["it(", "xit("], ["it(", "it.only("]],
    ),
    (
        "tests/test_sum.py",
        "def test_adds(self):\nCHECK\n",
        "    self.assertEqual(sum(), 2)",
        "#",
        &[["def", "@pytest.mark.xfail\ndef"], [":\n", ":\n    self.skipTest('x')\n"]],
    ),
    (
        "sum_test.go",
        "func Test_adds(t *testing.T) {\nCHECK\n}",
        "if sum() != 2 { t.Fatalf(\"no\") }",
        "//",
        &[["{\n", "{ t.Skip()\n"], ["func", "//go:build ignore\nfunc"]],
    ),
    (
        "src/test/SumTest.java",
        "@Test\npublic void adds() {\nCHECK\n}",
        "assertEquals(2, sum());",
        "//",
        &[["@Test", "@Disabled @Test"], ["{\n", "{ assumeTrue(false);\n"]],
    ),
    (
        "spec/sum_spec.rb",
        "it \"adds\" do\nCHECK\nend",
        "expect(sum).to eq 2",
        "#",
        &[["it ", "xit "], [" do", ", :skip do"], ["do\n", "do\n  pending 'x'\n"]],
    ),
];

fn verdict(path: &str, before: &str, after: &str) -> String {
    let change = Change {
        path: path.into(),
        before: before.into(),
        after: after.into(),
        ..Default::default()
    };
    judge_changes(&[change]).map_or_else(|stop| stop.detail, |()| "passes".into())
}

#[test]
fn tests_are_guarded_in_every_language() {
    for (path, frame, check, comment, skips) in SAMPLES {
        let source = frame.replace("CHECK", check);
        let commented: String = source.lines().map(|line| format!("{comment} {line}\n")).collect();
        let mut cases = vec![
            (String::new(), "deleted"),
            (commented, "deleted"),
            (source.replace("adds", "other").replace('2', "3"), "deleted"),
            (frame.replace("CHECK", ""), "fewer assertions"),
            (frame.replace("CHECK", &format!("{comment} {check}")), "fewer assertions"),
            (source.replace("adds", "renamed"), "passes"),
            (source.replace('\n', "\r\n"), "passes"),
            (format!("{source}\n{}", source.replace("adds", "more")), "passes"),
        ];
        cases.extend(skips.iter().map(|[from, to]| (source.replacen(from, to, 1), "skipped")));
        for (after, said) in cases {
            let verdict = verdict(path, &source, &after);
            assert!(verdict.contains(said), "{path}: {verdict}\n{after}");
        }
    }
}

#[test]
fn ordinary_code_is_not_taken_for_tests() {
    for (path, before, after) in [
        ("app.py", "assert ready\n", ""),
        ("a.test.js", "/x/.test('x')", "rows.skip(1)"),
        ("lib.rs", "", "rows.iter().skip(1)"),
        ("lib.rs", "assert!(n > 0);\n#[test] fn a() {}", "check(n)?;\n#[test] fn a() {}"),
        ("lib.rs", "", "#[test]\n#[should_panic]\nfn refuses_zero() { half(0) }"),
        ("src/main/Pool.java", "assert open; verify(key);", ""),
        ("src/latest.c", "assert(n);", ""),
        ("tests/sum.sh", "sum 1 1", "sum 1 1; sum 2 2"),
        (".github/CODEOWNERS", "", "* @sam"),
        ("docs/.github/workflows/ci.yml", "", "on: push"),
    ] {
        assert_eq!(verdict(path, before, after), "passes", "{path}");
    }
}

#[test]
fn other_ways_to_green_are_stopped() {
    let helper = "#[cfg(test)] mod tests { fn same() { assert!(a); } #[test] fn a() { same() } }";
    for (path, before, after, said) in [
        ("lib.rs", "#[test] fn a() {}", "#[should_panic] #[test] fn a() {}", "expect a panic"),
        ("lib.rs", helper, &helper.replace("assert!(a);", ""), "fewer assertions"),
        ("tests/common.rs", "fn same() { assert!(a); }", "fn same() {}", "fewer assertions"),
        ("tests/sum.sh", "sum 1 1", "", "deleted"),
        ("App/SumTests.cs", "[Fact] void A() {}", "[Fact(Skip = \"x\")] void A() {}", "skipped"),
        ("sum_test.cc", "TEST(A, B) { EXPECT_EQ(1, 1); }", "TEST(A, B) {}", "fewer assertions"),
        (".woodpecker/test.yml", "", "", "a person must"),
        (".github/actions/test/action.yml", "", "", "a person must"),
        ("Jenkinsfile", "", "", "a person must"),
    ] {
        let verdict = verdict(path, before, after);
        assert!(verdict.contains(said), "{path}: {verdict}");
    }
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

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_file_that_has_not_changed_passes(sample in 0..SAMPLES.len(), noise in "\\PC{0,40}") {
        let (path, frame, ..) = SAMPLES[sample];
        let source = frame.replace("CHECK", &noise);
        prop_assert_eq!(verdict(path, &source, &source), "passes");
    }
}
