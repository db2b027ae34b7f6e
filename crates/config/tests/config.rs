//! `sdlc.yaml` as people write it.
#![cfg(test)]

use drover_config::{AuthorComments, PrCheck, drover_block};
use serde::Deserialize;

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    checks: Checks,
    rounds: u32,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Checks {
    ignore: Vec<String>,
    strict: bool,
}

#[test]
fn nothing_said_is_the_default() {
    let texts = ["", "# soon\n", "---\n", "other: {a: 1, a: 2}", "pr_check:\ndrover: ~"];
    let nulls = "pr_check: {ignored_authors: null}\ndrover:\n  checks:\n    ignore: null\n";
    for text in texts.into_iter().chain([nulls]) {
        assert_eq!(PrCheck::parse(text), (PrCheck::default(), vec![]), "{text}");
        assert_eq!(drover_block::<Settings>(text), Ok(Settings::default()), "{text}");
    }
}

#[test]
fn every_way_to_write_the_same_settings_reads_the_same() {
    for text in [
        "pr_check:\n  ignored_authors:\n    - renovate[bot]\n    - 42\n  author_comments: self-notes",
        "pr_check:\r\n  ignored_authors: ['renovate[bot]', ~, 42]\r\n  author_comments: self-notes\r\n",
        "---\npr_check:\n  ignored_authors: renovate[bot], 42\n  author_comments: 'self-notes'\n---\n",
        "x: &x {author_comments: self-notes}\nPR-Check:\n  <<: *x\n  ignored_authors: ['renovate[bot]', '42']",
    ] {
        let (settings, mistakes) = PrCheck::parse(text);
        assert_eq!(mistakes, [], "{text}");
        assert_eq!(settings.ignored_authors, ["renovate[bot]", "42"], "{text}");
        assert_eq!(settings.author_comments, AuthorComments::SelfNotes, "{text}");
    }
}

#[test]
fn a_mistake_under_pr_check_spoils_only_its_own_key() {
    let (settings, mistakes) =
        PrCheck::parse("pr_check:\n  ignored_authors: [ci]\n  author_comments: selfnotes\n");
    assert_eq!(settings.ignored_authors, ["ci"]);
    assert_eq!(settings.author_comments, AuthorComments::Actionable);
    assert_eq!(
        mistakes[0].to_string(),
        "sdlc.yaml line 3: pr_check.author_comments: unknown value `selfnotes`, \
         expected `actionable` or `self-notes`; did you mean `self-notes`?"
    );
}

#[test]
fn broken_yaml_is_named_with_its_cure() {
    for (text, cure) in [
        ("pr_check:\n  ignored_authors: [renovate[bot]]\n", "put quotes around"),
        ("pr_check:\n\tauthor_comments: self-notes\n", "indent with spaces"),
        (
            "pr_check:\n  ignored_authors: []\n  author_comments:\u{a0}self-notes\n",
            "line 3: a no-break",
        ),
        ("pr_check: {}\npr_check: {}\n", "given twice"),
        ("pr_check: [a]\n", "expected the keys"),
        ("pr_check: {ignored_authors: [{a: b}]}\n", "expected a list of logins"),
    ] {
        let (settings, mistakes) = PrCheck::parse(text);
        assert_eq!(settings, PrCheck::default());
        assert!(mistakes[0].to_string().contains(cure), "{mistakes:?}");
    }
}

#[test]
fn a_mistake_under_drover_names_the_line_and_the_nearest_key() {
    let mistake = |text| drover_block::<Settings>(text).unwrap_err().to_string();
    assert_eq!(
        mistake("other:\n  ignor: 1\ndrover:\n  checks:\n    strict: true\n    ignor: [a]\n"),
        "sdlc.yaml line 6: drover.checks.ignor: unknown key `ignor`, \
         expected `ignore` or `strict`; did you mean `ignore`?"
    );
    assert!(
        mistake("drover:\n\n  rounds: many\n").starts_with("sdlc.yaml line 3: drover.rounds: ")
    );
    assert!(
        mistake("drover:\n  checks:\n    ignore:\n      - a\n      - {b: c}\n")
            .starts_with("sdlc.yaml line 5: drover.checks.ignore[1]: ")
    );
}
