use crate::{checkout, in_every_format};

#[test]
fn remotes_come_in_order_with_the_url_that_git_would_fetch() {
    in_every_format(|_, repo| {
        repo.git(&["remote", "add", "origin", "work:team/app"]);
        repo.git(&["remote", "set-url", "--add", "origin", "https://mirror.example/app"]);
        repo.git(&["remote", "add", "My.fork", "work:me/app"]);
        repo.git(&["config", "url.https://git.example/.insteadOf", "work:"]);
        repo.git(&["config", "url.git@git.example:me/.insteadOf", "work:me/"]);
        repo.git(&["config", "remote.My.fork.gh-resolved", "base"]);

        let remotes = checkout(repo).remotes().unwrap();
        let seen: Vec<_> = remotes
            .iter()
            .map(|it| (&*it.name, &*it.configured_url, &*it.url, it.gh_resolved.as_deref()))
            .collect();
        assert_eq!(
            seen,
            [
                ("origin", "work:team/app", "https://git.example/team/app", None),
                ("My.fork", "work:me/app", "git@git.example:me/app", Some("base")),
            ]
        );
    });
}

#[test]
fn only_a_tracking_branch_has_an_upstream() {
    in_every_format(|_, repo| {
        repo.git(&["config", "branch.v1.2/Fix.remote", "origin"]);
        repo.git(&["config", "branch.v1.2/Fix.merge", "refs/pull/7/head"]);

        let upstream = checkout(repo).upstream_of("v1.2/Fix").unwrap().unwrap();
        assert_eq!(upstream.remote, "origin");
        assert_eq!(upstream.merge_ref, "refs/pull/7/head");
        assert_eq!(checkout(repo).upstream_of("main").unwrap(), None);
    });
}
