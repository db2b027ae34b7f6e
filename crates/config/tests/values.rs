//! Path patterns and command lines.

#![cfg(test)]

use drover_config::{CommandLine, PathPattern};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

fn touches(pattern: &str, path: &str) -> bool {
    PathPattern::try_from(pattern.to_owned()).unwrap().matches(path)
}

#[test]
fn patterns_read_as_in_gitignore() {
    for (pattern, path, expected) in [
        ("migrations/", "migrations/1.sql", true),
        ("migrations/", "db/migrations/old/1.sql", true),
        ("migrations", "old-migrations/1.sql", false),
        ("/migrations", "db/migrations/1.sql", false),
        ("./migrations", "migrations/1.sql", true),
        ("db/migrations", "app/db/migrations/1.sql", false),
        ("db\\migrations", "db/migrations/1.sql", true),
        ("*.lock", "web/yarn.lock", true),
        ("*.sql", "db/old/1.sql", true),
        ("**.sql", "db/1.sql", true),
        ("*.{yml,yaml}", "ci/a.yaml", true),
        ("./migrations", "db/migrations/1.sql", false),
        ("#notes", "docs/#notes", true),
        ("db/*.sql", "db/old/1.sql", false),
        ("db/**/*.sql", "db/old/1.sql", true),
    ] {
        assert_eq!(touches(pattern, path), expected, "{pattern} {path}");
    }
}

#[test]
fn a_pattern_that_could_match_nothing_is_refused_by_name() {
    for pattern in ["", " ", "/", "!migrations", "db/[a", "../db", "db//a"] {
        let error = PathPattern::try_from(pattern.to_owned()).unwrap_err().to_string();
        assert!(error.contains(&format!("{pattern:?}")), "{error}");
    }
}

#[test]
fn a_command_is_split_without_a_shell() {
    let read = |value| serde_json::from_value::<CommandLine>(value).map_err(|it| it.to_string());
    assert_eq!(read(json!("fix 'a b' $HOME *")).unwrap().argv(), ["fix", "a b", "$HOME", "*"]);
    assert_eq!(read(json!("sh -c 'a && b'")).unwrap().argv(), ["sh", "-c", "a && b"]);
    assert_eq!(read(json!(["make", "-j", 3, "a b"])).unwrap().argv(), ["make", "-j", "3", "a b"]);
    for none in [json!([]), json!(" "), json!(null)] {
        assert_eq!(read(none).unwrap().or_none(), None);
    }
    for (wrong, said) in [
        (json!("fix 'a"), "never closed"),
        (json!("lint && test"), "needs a shell"),
        (json!(["py", 3.10]), "in quotes"),
        (json!({}), "a list of strings"),
    ] {
        assert!(read(wrong).unwrap_err().contains(said), "{said}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_command_line_reads_back_as_it_is_shown(text in "(sh|-c| |'|\"|\\\\|\\$a|#|\n|é){0,8}") {
        if let Ok(line) = text.parse::<CommandLine>() {
            prop_assert_eq!(line.to_string().parse(), Ok(line));
        }
    }

    #[test]
    fn a_name_matches_a_whole_part_at_any_depth_and_a_rooted_one_only_the_first(
        name in "[ab]{1,2}",
        parts in vec("[ab]{1,2}", 1..5),
    ) {
        let path = parts.join("/");
        prop_assert_eq!(touches(&name, &path), parts.contains(&name));
        prop_assert_eq!(touches(&format!("/{name}"), &path), parts[0] == name);
    }
}
