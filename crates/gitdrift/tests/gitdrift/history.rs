use drover_gitdrift::Drift;
use drover_testkit::{GitRepo, Sandbox};

use crate::{checkout, in_every_format};

const MAIN: &str = "refs/heads/main";
const FEATURE: &str = "refs/heads/feature";
const DIVERGED: Option<Drift> = Some(Drift { ahead: 1, behind: 2 });

/// Puts `feature` one commit ahead of `main` and two behind, and returns its tip.
fn diverge(repo: &GitRepo) -> String {
    repo.branch("feature");
    let tip = repo.commit("feature.txt", "1");
    repo.switch("main");
    repo.commit("main.txt", "1");
    repo.commit("main.txt", "2");
    tip
}

#[test]
fn diverged_branches_are_counted_by_ref_id_or_tag() {
    in_every_format(|_, repo| {
        let tip = diverge(repo);
        repo.git(&["tag", "--annotate", "--message=One", "v1", "feature"]);
        for head in [FEATURE, &tip, &tip.to_uppercase(), "refs/tags/v1"] {
            assert_eq!(checkout(repo).drift(MAIN, head), DIVERGED, "{head}");
        }
        assert_eq!(checkout(repo).drift("HEAD", FEATURE), DIVERGED);
    });
}

#[test]
fn ancestry_includes_the_commit_itself_and_no_sibling() {
    in_every_format(|_, repo| {
        let first = repo.head();
        diverge(repo);
        let found = checkout(repo);
        assert_eq!(found.is_ancestor(&first, FEATURE), Some(true));
        assert_eq!(found.is_ancestor(MAIN, MAIN), Some(true));
        assert_eq!(found.is_ancestor(FEATURE, &first), Some(false));
        assert_eq!(found.is_ancestor(FEATURE, MAIN), Some(false));
    });
}

#[test]
fn anything_but_an_exact_name_of_a_commit_is_unknown() {
    in_every_format(|_, repo| {
        let tip = diverge(repo);
        repo.git(&["tag", "refs/heads/only-a-tag"]);
        let tree = repo.git(&["rev-parse", "HEAD^{tree}"]);
        let names = [
            "refs/heads/missing",
            "refs/heads/only-a-tag",
            "refs/heads/main~1",
            "refs/heads/main@{1}",
            "refs/heads/main..refs/heads/feature",
            "refs/heads/ma\0in",
            "main",
            "--all",
            "",
            &tip[..tip.len() - 24],
            &"1".repeat(tip.len()),
            &tree,
        ];
        for name in names {
            assert_eq!(checkout(repo).drift(MAIN, name), None, "{name:?}");
            assert_eq!(checkout(repo).is_ancestor(name, MAIN), None, "{name:?}");
        }
    });
}

#[test]
fn a_shallow_clone_and_its_worktrees_give_no_counts() {
    in_every_format(|sandbox, repo| {
        diverge(repo);
        let options = ["--depth=1", "--no-single-branch"];
        let clone = GitRepo::clone_with(sandbox, &repo.url(), "clone", &options);
        let feature = "refs/remotes/origin/feature";
        for tree in [&clone, &clone.worktree("side", "side")] {
            assert_eq!(checkout(tree).drift(MAIN, feature), None);
            assert_eq!(checkout(tree).is_ancestor(feature, MAIN), None);
        }
    });
}

#[test]
fn a_partial_clone_is_counted_and_never_fetches() {
    let sandbox = Sandbox::new();
    let origin = GitRepo::init(&sandbox, "origin");
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    origin.git(&["config", "uploadpack.allowAnySHA1InWant", "true"]);
    origin.commit("first.txt", "first");
    let tip = diverge(&origin);
    let clone = GitRepo::clone_with(&sandbox, &origin.url(), "clone", &["--filter=blob:none"]);
    clone.git(&["config", "extensions.partialClone", "origin"]);
    let unfetched = origin.commit("later.txt", "later");

    assert_eq!(checkout(&clone).drift(MAIN, &tip), DIVERGED);
    assert_eq!(checkout(&clone).drift(MAIN, &unfetched), None);
    assert_eq!(clone.git(&["cat-file", "-t", &unfetched]), "commit", "git itself fetches it");
}
