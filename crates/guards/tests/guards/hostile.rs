//! Files that are broken, huge or arbitrary.

use drover_guards::{Change, Kind, Quote, weakenings};
use proptest::prelude::*;

const TEST: &str = "def test_sum():\n    assert add(1, 1) == 2\n";

fn guards(path: &str, before: &str, after: &str) -> Vec<Kind> {
    weakenings(&[Change { path, before, after }], &[]).iter().map(|it| it.guard).collect()
}

#[test]
fn a_weakening_shows_both_lines() {
    let after = format!("import os\n{}", TEST.replace("== 2", "==  3"));
    let found = weakenings(&[Change { path: "test_sum.py", before: TEST, after: &after }], &[]);
    let quote = |line, text: &str| Some(Quote { line, text: text.into() });
    assert_eq!((found.len(), found[0].test.as_deref()), (1, Some("test_sum")));
    assert_eq!(found[0].before, quote(2, "assert add(1, 1) == 2"));
    assert_eq!(found[0].after, quote(3, "assert add(1, 1) == 3"));
}

#[test]
fn a_value_that_is_changed_elsewhere_is_shown_where_it_is() {
    let before = format!("SUM = 2\n\n{}", TEST.replace("== 2", "== SUM"));
    let change =
        Change { path: "test_sum.py", before: &before, after: &before.replace("= 2", "= 3") };
    let said =
        "expectation-changed in test_sum.py (test_sum), line 1 was `SUM = 2`, line 1 is `SUM = 3`";
    assert_eq!(weakenings(&[change], &[])[0].to_string(), said);
}

#[test]
fn tests_that_cannot_be_read_do_not_pass() {
    let huge = format!("{TEST}{}", "# padding\n".repeat(120_000));
    let deep = format!("{TEST}x = {}1{}\n", "(".repeat(5000), ")".repeat(5000));
    for after in [&huge, &deep, &TEST.replace("):", "(:")] {
        assert_eq!(guards("test_sum.py", TEST, after), [Kind::Unreadable]);
    }
    assert_eq!(guards("test_sum.py", &huge, &huge.replace("== 2", "")), [Kind::Unreadable]);
}

#[test]
fn a_broken_test_may_be_mended_but_not_emptied() {
    let broken = TEST.replace("):", ")");
    assert_eq!(guards("test_sum.py", &broken, TEST), []);
    assert_eq!(
        guards("test_sum.py", &broken, "def test_sum():\n    pass\n"),
        [Kind::AssertionRemoved]
    );
}

#[test]
fn helpers_that_call_each_other_or_nest_deeply_come_to_an_end() {
    let nested = |inner: &str| format!("{}{inner}{}", "f(".repeat(50), ")".repeat(50));
    let helpers = (0..9)
        .map(|n| format!("def h{n}():\n    return {}\n", nested(&format!("h{}()", (n + 1) % 9))));
    let before = helpers.collect::<String>() + "def test_sum():\n    assert h0() == 2\n";
    assert!(!guards("test_sum.py", &before, &before.replace("== 2", "== 3")).is_empty());
}

const PATHS: [&str; 9] = [
    "tests/a.rs",
    "test_a.py",
    "a.test.ts",
    "a_test.go",
    "ATest.java",
    "Makefile",
    "jest.config.js",
    "pom.xml",
    "a.snap",
];

fn sources() -> impl Strategy<Value = String> {
    let lines: Vec<_> = [
        include_str!("../tables/rust.txt"),
        include_str!("../tables/python.txt"),
        include_str!("../tables/javascript.txt"),
        include_str!("../tables/go.txt"),
        include_str!("../tables/java.txt"),
        include_str!("../tables/other.txt"),
    ]
    .iter()
    .flat_map(|table| table.lines())
    .collect();
    let line =
        prop_oneof![5 => prop::sample::select(lines).prop_map(str::to_owned), 1 => "\\PC{0,20}"];
    prop::collection::vec(line, 0..8).prop_map(|lines| lines.join("\n"))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_quotes_that_are_safe_to_show(path in 0..PATHS.len(), before in sources(), after in sources()) {
        let found = weakenings(&[Change { path: PATHS[path], before: &before, after: &after }], &[]);
        let mut quotes = found.iter().flat_map(|it| it.before.iter().chain(&it.after));
        prop_assert!(quotes.all(|it| it.line > 0 && !it.text.contains(char::is_control)));
    }

    #[test]
    fn a_final_newline_weakens_nothing(path in 0..PATHS.len(), text in sources()) {
        prop_assert_eq!(guards(PATHS[path], &format!("{text}\n"), &format!("{text}\n\n")), []);
    }
}
