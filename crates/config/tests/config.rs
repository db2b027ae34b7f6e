//! `sdlc.yaml` as people write it.
#![cfg(test)]

use drover_config::{
    AuthorComments, Mistake, PrCheck, drover_block, refuse_strays, require_drover_block,
};
use serde::Deserialize;

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    checks: Checks,
    rounds: u32,
    reviewers: Vec<Entry>,
    method: Option<Method>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(untagged)]
enum Entry {
    Name(String),
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Method {
    FastForward,
}

/// Only people are known as reviewers.
fn read(text: &str) -> Result<Settings, Mistake> {
    let is_known = |Entry::Name(name): &Entry| name.starts_with("human:");
    refuse_strays(text, |it: Settings| it.reviewers.iter().all(is_known))?;
    drover_block(text)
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
        assert_eq!(read(text), Ok(Settings::default()), "{text}");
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
    let mistake = |text| read(text).unwrap_err().to_string();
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

#[test]
fn ordinary_spellings_read_as_the_strict_one() {
    for (strict, spellings) in [
        ("rounds: 20", &["rounds: '20'", "Rounds: 20.0"][..]),
        ("method: fast_forward", &["method: Fast-Forward", "method: 'fastForward '"]),
        ("checks: {strict: true}", &["checks: {strict: yes}", "checks: {STRICT: 'On'}"]),
        ("checks: {strict: false}", &["checks: {strict: No}"]),
        ("checks: {ignore: ['42']}", &["checks: {ignore: 42}", "checks: {ignore: [42]}"]),
        ("checks: {ignore: [lint, 'test (a, b)']}", &["checks:\n    ignore: lint, test (a, b)"]),
        ("reviewers: ['human:ada']", &["reviewers: human:ada", "reviewers:\n  - human: ada"]),
        ("reviewers: ['human:7']", &["reviewers: {human: 7}"]),
    ] {
        let block = |text| read(&format!("drover:\n  {text}\n")).unwrap();
        for text in spellings {
            assert_eq!(block(*text), block(strict), "{text}");
        }
    }
}

#[test]
fn a_spelling_that_could_be_misread_is_refused() {
    for (text, cure) in [
        ("checks: {ignore: [3.10]}", "in quotes"),
        ("checks: {ignore: [!lint x]}", "in quotes"),
        ("checks:\n    ignore:\n      -lint", "a dash and an ordinary space"),
        ("checks:\n    ignore:\n      -\u{a0}lint", "a dash and an ordinary space"),
        ("checks: [[lint], true]", "expected keys"),
        ("checks: {strict: maybe}", "expected a boolean"),
        ("rounds: 2.5", "expected u32"),
        ("rounds: 1\n  Rounds: 2", "duplicate"),
    ] {
        let mistake = read(&format!("drover:\n  {text}\n")).unwrap_err().to_string();
        assert!(mistake.contains(cure), "{text}: {mistake}");
    }
}

#[test]
fn a_slip_in_the_shape_is_never_read_as_no_policy() {
    for (text, said) in [
        ("drover:\n\u{a0}\u{a0}rounds: 2\n", "no-break spaces"),
        ("drover:\n  rounds: 2\n\u{2003}checks: {strict: true}\n", "no-break spaces"),
        ("drover:\n\u{a0}\u{a0}reviewers:\n\u{a0}\u{a0}- human:ada\n", "line 2: a no-break"),
        ("drover:\n\trounds: 2\n", "not tabs"),
        ("drover:\nreviewers: [somebody]\n", "line 2: reviewers: it would not be read"),
        ("drover:\nchecks:\nstrict: true\n", "line 2: checks"),
        ("drover:\n  rounds: 2\nreviewers: [human:ada]\n", "line 3: reviewers"),
        ("drover:\n  checks:\n    ignore: [a]\nstrict: true\n", "line 4: strict"),
        ("  reviewers:\n    - human: ada\n", "top-level `drover:`"),
        ("# drover:\n  checks: {strict: true}\n", "top-level `drover:`"),
        ("pr_check:\n  drover:\n    rounds: 2\n", "line 2: pr_check.drover"),
        ("pr_check:\n  reviewers: [somebody]\n", "line 2: pr_check.reviewers"),
        ("lint:\n  fast: true\n  drover:\n    rounds: 2\n", "line 3: lint.drover"),
        ("drovr:\n  reviewers: [somebody]\n", "did you mean `drover`"),
        ("pr-drover:\n  reviewers: [somebody]\n", "did you mean `drover`"),
        ("drover.rounds: 2\n", "a key of its own"),
        ("other:\n  x: 1\n  drover:\n  reviewers: [human:maya]\n", "line 1: other"),
        ("other:\n  x:\n    drover:\n    reviewers: [human:maya]\n", "line 1: other"),
        ("sdlc:\n  reviewers: [human:maya]\n", "line 2: sdlc.reviewers"),
        ("drover:\nreviewer: [human:maya]\n", "spell it `reviewers`"),
        ("reviwers: [human:maya]\n", "spell it `reviewers`"),
        ("drover:\n  rounds: 2\ncheck: {strict: true}\n", "spell it `checks`"),
        ("drover:rounds: 2\n", "a key of its own"),
        ("lint:\n  rules:\n    drover:\n      rounds: 2\n", "line 2: lint.rules"),
        ("drover:\n---\nrounds: 2\n", "top-level `drover:`"),
        ("drover: {rounds: 1}\n---\ndrover: {rounds: 2}\n", "given twice"),
        ("- drover:\n    rounds: 2\n", "expected keys"),
    ] {
        let mistake = read(text).expect_err(text).to_string();
        assert!(mistake.contains(said), "{text}: {mistake}");
    }
}

#[test]
fn other_tools_may_use_our_words() {
    for foreign in [
        "reviewers: [ada, lin]",
        "checks: [lint, test]",
        "checks: {timeout: 5, ignore: [docs]}",
        "reviewer: [ada]",
        "check: make test",
        "sdlc: {version: 2, reviewers: [ada]}",
        "teams: {drover: ~, reviewers: [ada]}",
        "driver: {name: postgres}",
        "owners: {drover: platform-team}",
        "x-drover: {checks: {strict: true}}",
        "notes:\n\u{a0}\u{a0}pasted: true",
    ] {
        assert_eq!(read(foreign), Ok(Settings::default()), "{foreign}");
        for shape in ["DROVER:\n  rounds: 2\n", "a: 1\n---\ndrover: {rounds: 2}\n"] {
            assert_eq!(read(&format!("{shape}{foreign}")).map(|it| it.rounds), Ok(2), "{foreign}");
        }
    }
}

#[test]
fn a_file_of_drovers_alone_has_no_other_tools_keys() {
    assert!(require_drover_block("verify: make test\n").is_err());
    for text in ["", "drover:\n", "pr_check: {}\n", "other: 1\ndrover: {rounds: 2}\n"] {
        assert_eq!(require_drover_block(text), Ok(()), "{text}");
    }
}
