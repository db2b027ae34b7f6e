//! Facts as people and programs save them.
#![cfg(test)]

use drover_facts::{
    Actor, CheckState, Mergeable, PrFacts, PrNumber, PrState, decode_text, format_time, one_line,
    parse_time,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn load(text: &str) -> PrFacts {
    PrFacts::from_json(text).unwrap()
}

#[test]
fn missing_null_and_empty_values_are_all_the_empty_value() {
    let nulls = r#"{"state": null, "author": null, "activity": null, "reviewDecision": "",
        "mergedAt": "", "checks": {"rollup": null, "failing": null, "blocked": [null]}}"#;
    assert_eq!(load("{}"), PrFacts::default());
    assert_eq!(load(nulls), PrFacts::default());
}

#[test]
fn other_spellings_read_as_the_clean_ones() {
    let clean = r#"{"state": "merged", "mergeable": "conflicting", "behind": 12, "isDraft": true,
        "headRef": "x", "activity": [{"id": "7", "author": {"login": "a"}, "at": "2026-03-01T09:30:00Z"}]}"#;
    let typed = r#"{"State": "MERGED", "mergeable": "CONFLICTING", "behind": "12", "isDraft": "True",
        "head_ref": "x", "activity": [{"id": 7, "author": "a", "at": "2026-03-01 10:30:00 +0100"}]}"#;
    assert_eq!(load(typed), load(clean));
    assert_eq!(
        (load(clean).state, load(clean).mergeable),
        (PrState::Merged, Mergeable::Conflicting)
    );
}

#[test]
fn a_key_or_word_that_means_nothing_is_named() {
    let slips = r#"{"draft": true, "mergeable": "conflict", "checks": {"rollup": "success", "failed": ["a"]},
        "activity": [{"state": "approved"}, {"state": "approved"}], "head_ref": "x"}"#;
    let warnings = load(slips).unread_parts(slips);
    let named: Vec<_> = warnings.iter().map(|it| it.split(' ').next().unwrap()).collect();
    assert_eq!(named, ["activity[].state", "checks.failed", "draft", "mergeable"]);

    let facts = load(r#"{"checks": {"failing": ["a"]}, "trunkFiles": {"a-b.yml": "x"}}"#);
    assert!(facts.trunk_files.contains_key("a-b.yml"));
    let dump = serde_json::to_string(&facts).unwrap();
    assert_eq!(load(&dump).unread_parts(&dump), [""; 0]);
}

#[test]
fn a_summary_of_checks_becomes_the_rows_that_it_stands_for() {
    for (checks, expected) in [
        (r#"{"rollup": "none"}"#, vec![]),
        (r#"{"rollup": "SUCCESS"}"#, vec![CheckState::Success]),
        (r#"{"rollup": "failure"}"#, vec![CheckState::Failure]),
        (r#"{"rollup": "failure", "failing": ["a"], "blocked": ["a"]}"#, vec![CheckState::Failure]),
        (
            r#"{"rollup": "pending", "failing": ["a"]}"#,
            vec![CheckState::Failure, CheckState::Pending],
        ),
        (r#"{"rollup": "green"}"#, vec![CheckState::Other("green".into())]),
    ] {
        let facts = load(&format!(r#"{{"checks": {checks}}}"#));
        let states: Vec<_> = facts.checks.rows.seen().iter().map(|row| row.state.clone()).collect();
        assert_eq!(states, expected, "{checks}");
    }
}

#[test]
fn what_cannot_be_read_for_certain_is_named() {
    for (text, cause) in [
        ("[]", "expected one JSON object"),
        (r#"{"state": "opne"}"#, "state: unknown variant `opne`"),
        (r#"{"behind": -1}"#, "behind: invalid value"),
        (
            r#"{"activity": [{"at": "01/02/2026"}]}"#,
            r#"activity[0].at: "01/02/2026" is not a time"#,
        ),
        (r#"{"statusCheckRollup": []}"#, "`statusCheckRollup` is gh's key"),
        (r#"{"headRef": "a", "head_ref": "b"}"#, "headRef is given twice"),
    ] {
        let error = PrFacts::from_json(text).unwrap_err().to_string();
        assert!(error.starts_with(cause), "{error}");
    }
}

#[test]
fn a_gap_survives_a_dump() {
    let mut facts = load(r#"{"checks": {"failing": ["a"], "blocked": ["a"]}}"#);
    facts.checks.rows.mark_refused("no access");
    facts.activity.mark_unknown("a page failed");
    facts.policy.mark_unknown("not asked");
    let replayed = load(&serde_json::to_string(&facts).unwrap());
    assert_eq!(replayed, facts);
    assert_eq!(replayed.activity.known(), None);
    assert!(replayed.checks.rows.is_refused());
}

#[test]
fn every_spelling_of_a_time_with_one_meaning_is_read() {
    for text in [
        "2026-03-01T09:30:00Z",
        "2026-03-01t09:30:00.000z",
        "2026-03-01T15:00:00+05:30",
        "2026-03-01T10:30:00+0100",
        "2026-03-01 09:30:00",
        "2026-03-01 09:30:00 UTC",
        "2026/03/01 09:30",
        "2026-03-01T09:30Z",
        "20260301T093000Z",
        "Sun, 01 Mar 2026 09:30:00 GMT",
    ] {
        assert_eq!(parse_time(text).map(format_time).unwrap(), "2026-03-01T09:30:00Z", "{text}");
    }
    for text in ["01/03/2026", "01/03/26", "yesterday", "1772357400", "2026-02-30"] {
        assert_eq!(parse_time(text), None, "{text}");
    }
}

#[test]
fn a_mark_decides_the_encoding_and_whatever_is_not_utf8_without_one_is_named() {
    let encodings = |text: &str| {
        let utf16 = |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
        [text.as_bytes().to_vec(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
    };
    for bytes in encodings("\u{feff}a: é \u{fffd}\r\n") {
        assert_eq!(decode_text(&bytes).unwrap(), "a: é \u{fffd}\r\n");
    }
    let [utf8, little, big] = encodings("a: 1\n");
    assert_eq!(decode_text(&utf8).unwrap(), "a: 1\n");
    for (bytes, line) in [(little, 1), (big, 1), (b"a: 1\nb: \xe9".to_vec(), 2)] {
        let error = decode_text(&bytes).unwrap_err().to_string();
        assert!(error.starts_with(&format!("line {line} is neither")), "{error}");
    }
}

#[test]
fn a_commit_is_named_by_any_start_of_its_id_but_the_empty_one() {
    let commit = drover_facts::Sha::from("AB12cd");
    for (prefix, expected) in [
        ("ab1", true),
        ("AB12CD", true),
        ("", false),
        ("b1", false),
        ("ab12cd0", false),
        ("aé", false),
    ] {
        assert_eq!(commit.starts_with(prefix), expected, "{prefix}");
    }
}

#[test]
fn lists_and_counts_read_as_english() {
    use drover_facts::{counted, listed};
    assert_eq!([listed(1..3, 2), listed(1..6, 2)], ["1, 2", "1, 2 and 3 more"]);
    assert_eq!([0, 1, 2].map(|count| counted(count, "run")), ["0 runs", "1 run", "2 runs"]);
}

#[test]
fn a_login_has_one_spelling_and_a_person_is_not_the_bot_of_that_name() {
    for login in ["Renovate[bot]", "app/renovate", "@RENOVATE"] {
        assert!(Actor::bot("renovate").is_named(login), "{login}");
    }
    assert!(!Actor::bot("claude").is_same(&Actor::person("claude")));
    assert!(!Actor::default().is_same(&Actor::default()));
}

#[test]
fn only_a_bare_positive_integer_is_a_number() {
    assert_eq!("38".parse(), Ok(PrNumber(38)));
    for text in ["", "#38", "+38", "-38", "0", "3.8", "99999999999"] {
        assert!(text.parse::<PrNumber>().is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_becomes_one_harmless_line(text in any::<Vec<char>>()) {
        let line = one_line(&text.into_iter().collect::<String>());
        let is_harmful = |c: char| c.is_control() || "\u{2028}\u{202e}".contains(c);
        prop_assert!(!line.contains(is_harmful));
    }

    #[test]
    fn any_time_that_is_read_is_written_so_that_it_reads_back(text in "[0-9TZ:+/ .é-]{0,30}") {
        let time = parse_time(&text);
        prop_assert_eq!(time.and_then(|time| parse_time(&format_time(time))), time);
    }
}

#[test]
fn a_file_of_tiny_values_is_refused_and_one_of_as_many_real_ones_loads() {
    let many = |entry: &str| {
        PrFacts::from_json(&format!(r#"{{"activity": [{}]}}"#, vec![entry; 15_000].join(",")))
    };
    assert!(many("{}").unwrap_err().to_string().contains("too many values for its size"));
    assert_eq!(
        many(r#"{"author":"maya","body":"{{{,,, \"{\\"}"#).unwrap().activity.seen().len(),
        15_000
    );
}
