//! The ways to name a repository or a pull request.

use drover_locate::{PrReference, RepoReference};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn describe(repo: &RepoReference) -> String {
    format!("{} {}", repo.host.as_deref().unwrap_or("-"), repo.name)
}

#[test]
fn a_repository_is_named_in_any_of_gits_and_ghs_ways() {
    for (text, expected) in [
        ("acme/widgets", "- acme/widgets"),
        ("GHE.example.com/acme/widgets", "ghe.example.com acme/widgets"),
        ("127.0.0.1:3000/acme/widgets", "127.0.0.1:3000 acme/widgets"),
        ("https://user:secret@github.com/acme/widgets.git/", "github.com acme/widgets"),
        ("git@github.com:acme/widgets.git", "github.com acme/widgets"),
        ("ssh://git@example.org:2222/acme/widgets", "example.org acme/widgets"),
        ("http://example.org:3000/git/acme/widgets", "example.org:3000 acme/widgets"),
    ] {
        assert_eq!(describe(&text.parse().unwrap()), expected);
    }
    for text in ["widgets", "a/b/c/d", "acme/..", "acme/wid gets", "https://u:secret@host/a"] {
        assert!(
            !text.parse::<RepoReference>().unwrap_err().to_string().contains("secret"),
            "{text}"
        );
    }
    for path in ["/srv/git/acme/widgets.git", "../a:b/c", "file:///srv/acme/widgets"] {
        assert_eq!(RepoReference::from_address(path), None);
    }
}

#[test]
fn a_pull_request_is_a_number_an_address_or_a_branch() {
    for (text, expected) in [
        ("12", "#12"),
        ("#12", "#12"),
        ("acme/widgets#12", "- acme/widgets#12"),
        ("https://github.com/acme/pull/pull/12/files#r1", "github.com acme/pull#12"),
        ("http://localhost:3000/git/acme/widgets/pulls/12", "localhost:3000 acme/widgets#12"),
        ("github.com/acme/widgets/pull/12", "github.com acme/widgets#12"),
        ("fix/login", "branch fix/login"),
        ("refs/heads/fix/login", "branch fix/login"),
        ("me/sync/upstream/pull/12", "branch me/sync/upstream/pull/12"),
        ("issue#12", "branch issue#12"),
        ("alice:patch-1", "alice patch-1"),
    ] {
        let described = match text.parse().unwrap() {
            PrReference::Number(repo, number) => {
                format!("{}#{number}", repo.as_ref().map(describe).unwrap_or_default())
            }
            PrReference::Branch { owner, name } => {
                format!("{} {name}", owner.as_deref().unwrap_or("branch"))
            }
        };
        assert_eq!(described, expected);
    }
    for text in ["", "#", "0", "99999999999", "a b", "https://github.com/acme/widgets/issues/1"] {
        assert!(text.parse::<PrReference>().is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_reference_cannot_leave_its_repositorys_path(
        pieces in prop::collection::vec(select(&[
            "https://", "git@", "host", ":", "/", "/", "acme/widgets", "/pull/", "12", "#", "..",
            "%2e", "%2F", "?", ".git", " ", "é", "\0",
        ]), 0..8),
    ) {
        let text = pieces.concat();
        let of_pull = match text.parse() {
            Ok(PrReference::Number(repo, _)) => repo,
            _ => None,
        };
        for repo in of_pull.into_iter().chain(text.parse::<RepoReference>().ok()) {
            for part in [repo.name.owner(), repo.name.name()] {
                prop_assert!(!matches!(part, "" | "." | "..") && !part.contains(['/', '?', '#', '%']));
            }
        }
    }
}
