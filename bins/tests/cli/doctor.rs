//! `pr-doctor`.

use std::fs;

use drover_fake_github::{Conclusion, MergeMethod, Permission, TokenKind, World};
use drover_testkit::{GitRepo, Gitea, Run, Sandbox, User};
use serde_json::json;

use crate::stage::{REPO, Stage, drover, on_gitea};

/// The lines that say to mend something.
fn to_mend(run: &Run) -> String {
    let lines = run.stdout.lines().filter_map(|line| line.strip_prefix("mend"));
    let said = Vec::from_iter(lines.flat_map(str::split_whitespace)).join(" ");
    assert_eq!(run.code, if said.is_empty() { 0 } else { 20 }, "{run:?}");
    said
}

fn policy(world: &mut World, text: &str) {
    world.repo(REPO).file("main", "sdlc.yaml", text);
}

#[test]
fn a_fit_repository_passes_and_nothing_is_written() {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.protect("main").require("build").approvals(1));
    stage.pr(|pr| _ = pr.comment("coderabbitai[bot]", "Walkthrough"));
    let said = stage.run("pr-doctor --fixer sh --verify true").success();
    assert!(said.lines().all(|line| line.starts_with("ok ")), "{said}");
    for fact in [
        "octocat",
        "the checks build; 1 approval",
        "by squash",
        "Actions reports",
        "coderabbit",
        "of 5000 left",
    ] {
        assert!(said.contains(fact), "{fact}: {said}");
    }
    assert!(stage.github.writes().is_empty() && !stage.sandbox.path().join(".sdlc").exists());
}

#[test]
fn each_fault_is_named_with_its_cure_and_its_look_alike_passes() {
    type Change = fn(&mut World);
    let cases: [(Change, &str); 17] = [
        (
            |world| world.tokens.clear(),
            "token 127.0.0.1 rejected the token from GH_TOKEN; it may have expired or been revoked",
        ),
        (|world| world.viewer().scopes = vec!["read:org".into()], "add the scope repo"),
        (
            |world| world.repo(REPO).permission = Permission::Read,
            "give the token's account write permission",
        ),
        (
            |world| {
                (world.viewer().kind, world.viewer().is_read_only) = (TokenKind::FineGrained, true)
            },
            "write permission for contents",
        ),
        (|world| world.viewer().kind = TokenKind::FineGrained, ""),
        (|world| world.forbid("PullRequest.labels"), "every command must read labels"),
        (
            |world| {
                (world.viewer().kind, world.viewer().login) =
                    (TokenKind::Installation, "github-actions[bot]".into())
            },
            "start no CI",
        ),
        (
            |world| {
                (world.viewer().kind, world.viewer().login) =
                    (TokenKind::Installation, "our-app[bot]".into())
            },
            "",
        ),
        (
            |world| policy(world, "drover:\n  merge: {metod: squash}\n"),
            "line 2: drover.merge.metod: unknown",
        ),
        (|world| policy(world, "pr_check: {ignored_autors: []}\n"), "ignored_authors"),
        (
            |world| _ = world.repo(REPO).file("main", "sdlc.yml", "drover: {reviewers: [codex]}"),
            "rename it",
        ),
        (|world| policy(world, "drover: {merge: {method: merge}}"), ""),
        (
            |world| {
                policy(world, "drover: {merge: {method: merge}}");
                world.repo(REPO).merge_methods = vec![MergeMethod::Squash];
            },
            "merge.method is merge, which is not allowed on main; set it to squash",
        ),
        (
            |world| {
                policy(world, "drover: {checks: {ignore: ['bu*']}}");
                world.repo(REPO).protect("main").require("build");
            },
            "cannot be waived",
        ),
        (
            |world| policy(world, "drover: {loop: {fixer: no-such-agent}}"),
            "cannot run no-such-agent; check that it is installed",
        ),
        (|world| world.graphql_budget.leave(0, 1800), "quota rate limited"),
        (|world| world.repo(REPO).archived = true, "is archived"),
    ];
    for (change, expected) in cases {
        let stage = Stage::green();
        stage.github.edit(change);
        let said = to_mend(&stage.run("pr-doctor"));
        assert!(
            said.contains(expected) && said.is_empty() == expected.is_empty(),
            "{expected}: {said}"
        );
    }
    let stage = Stage::green();
    let without = Run::of(stage.command("pr-doctor").env_remove("GH_TOKEN"));
    assert!(
        to_mend(&without).starts_with("token no token for github.com; set GH_TOKEN"),
        "{without:?}"
    );
}

#[test]
fn a_file_is_checked_with_no_token_or_repository() {
    let sandbox = Sandbox::new();
    let check = |text: &str| {
        Run::of(drover(&sandbox, "pr-doctor --config").arg(sandbox.write("policy.yaml", text)))
    };
    assert_eq!(to_mend(&check("\u{feff}drover:\r\n  reviewers: codex\r\nother: 1\r\n")), "");
    assert!(to_mend(&check("drover:\n  reviwers: [codex]\n")).contains("did you mean `reviewers`"));
    assert_eq!(Run::of(&mut drover(&sandbox, "pr-doctor --config absent.yaml")).code, 1);
}

#[test]
fn a_first_file_is_valid_says_what_was_found_and_is_never_written_over() {
    let stage = Stage::green();
    stage.repo(|repo| repo.merge_methods = vec![MergeMethod::Rebase]);
    stage.pr(|pr| _ = pr.check("test", Conclusion::Success));
    let clone = GitRepo::init(&stage.sandbox, "widgets");
    let (run, path) = (
        |line| Run::of(stage.command(line).current_dir(clone.path())),
        clone.path().join("sdlc.yaml"),
    );
    assert!(run("pr-doctor --init --dry-run").success().contains("drover:") && !path.exists());
    run("pr-doctor --init").success();
    let text = fs::read_to_string(&path).unwrap();
    assert!(
        ["expect: always", "method: rebase", "authority: none"].iter().all(|it| text.contains(it)),
        "{text}"
    );
    run("pr-doctor --config sdlc.yaml").success();
    assert!(run("pr-doctor").success().contains("applies once it is merged"));

    fs::write(&path, "ours: 1\n").unwrap();
    let again = run("pr-doctor --init");
    assert!(again.code == 1 && again.stderr.contains("never overwritten"), "{again:?}");
    assert_eq!(fs::read_to_string(path).unwrap(), "ours: 1\n");
}

#[test]
fn on_gitea_each_missing_scope_or_right_is_named() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    repo.pr("feature").status("ci", "success");
    let clone = repo.clone_in(&sandbox);
    let mend = |user: &User| to_mend(&Run::of(&mut on_gitea(&sandbox, &clone, user, "pr-doctor")));
    assert_eq!(mend(&gitea.owner), "");
    for (scopes, expected) in [
        (&["write:repository", "write:issue", "read:user"][..], ""),
        (&["read:repository", "write:issue", "read:user"], "add the scope write:repository"),
        (&["write:repository", "read:issue", "read:user"], "add the scope write:issue"),
        (&["write:repository", "write:issue"], "add the scope read:user"),
        (&["write:issue", "read:user"], "read:repository"),
    ] {
        let said = mend(&gitea.token("rex", scopes));
        assert!(
            said.contains(expected) && said.is_empty() == expected.is_empty(),
            "{scopes:?}: {said}"
        );
    }
    assert!(mend(&gitea.outsider).contains("write permission"));
    assert!(mend(&User { token: "0".repeat(40), ..User::default() }).contains("revoked"));

    repo.commit("main", "sdlc.yaml", "drover: {merge: {method: squash}}");
    repo.call("PATCH", "", json!({"has_pull_requests": true, "allow_squash_merge": false}));
    assert!(mend(&gitea.owner).contains("merge.method is squash, which is not allowed"));
    repo.call("PATCH", "", json!({"has_pull_requests": false}));
    assert!(mend(&gitea.owner).contains("has pull requests turned off"));
}
