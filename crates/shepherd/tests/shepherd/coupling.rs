//! Which paths a pattern couples.

use drover_shepherd::CoupledPaths;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::pull::seeded;

fn touches(pattern: &str, path: &str) -> bool {
    let coupled = CoupledPaths::try_from(vec![pattern.to_owned()]).unwrap();
    coupled.touched_by(&[path.to_owned()]) == [pattern]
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
        ("db/*.sql", "db/old/1.sql", false),
        ("db/**/*.sql", "db/old/1.sql", true),
    ] {
        assert_eq!(touches(pattern, path), expected, "{pattern} {path}");
    }
}

#[test]
fn a_pattern_that_could_match_nothing_is_refused_by_name() {
    for pattern in ["", " ", "/", "!migrations", "db/[a"] {
        let error = CoupledPaths::try_from(vec![pattern.to_owned()]).unwrap_err();
        assert!(error.contains(&format!("{pattern:?}")), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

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
