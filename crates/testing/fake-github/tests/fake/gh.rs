//! The real `gh`, which was written against the real GitHub, reads from the fake.

use drover_fake_github::{Conclusion, FakeGitHub, PrState, StatusState};
use drover_testkit::{Run, Sandbox, Tool};
use serde_json::{Value, json};

use crate::client::{Client, REPO, with_pr};

/// A way to run `gh` with no route to anything but the fake, or `None` if there is no `gh`.
fn gh(github: &FakeGitHub) -> Option<impl Fn(&str) -> Run> {
    let program = Tool::Gh.find_or_skip()?;
    let sandbox = Sandbox::new();
    let socket = sandbox.path().join("github.sock");
    github.listen_unix(&socket).unwrap();
    sandbox.write(
        "gh/config.yml",
        format!("version: \"1\"\nhttp_unix_socket: {}\n", socket.display()),
    );
    Some(move |arguments: &str| {
        Run::of(
            sandbox
                .command(&program)
                .args(arguments.split(' '))
                .env("GH_CONFIG_DIR", sandbox.path().join("gh"))
                .env("GH_TOKEN", github.token())
                .env("GH_REPO", REPO)
                .env("GH_TELEMETRY", "0")
                .env("GH_NO_UPDATE_NOTIFIER", "1"),
        )
    })
}

fn parse(run: &Run) -> Value {
    serde_json::from_str(&run.success()).unwrap()
}

#[test]
fn gh_views_a_pull_request_across_pages() {
    let github = with_pr(|pr| {
        pr.typical().label("bug").request_review("acme/core").author = "helper[bot]".into();
        (0..120).for_each(|n| _ = pr.comment("carol", &n.to_string()));
        (0..120).for_each(|n| _ = pr.check(&format!("matrix-{n}"), Conclusion::Success));
        pr.repo().protect("main").approvals(1);
        pr.approve("alice");
    });
    let Some(gh) = gh(&github) else { return };
    let pull = parse(&gh("pr view 1 --json number,title,body,url,state,isDraft,author,assignees,\
        labels,files,commits,comments,reviews,latestReviews,reviewRequests,reviewDecision,\
        mergeable,mergeStateStatus,statusCheckRollup,headRefOid,headRepository,\
        headRepositoryOwner,baseRefName,autoMergeRequest,mergeCommit,reactionGroups,updatedAt"));
    let lengths =
        ["comments", "statusCheckRollup", "reviews"].map(|key| pull[key].as_array().unwrap().len());
    assert_eq!(lengths, [126, 132, 17]);
    assert_eq!(pull["headRefOid"], github.repo(|repo| repo.tip("feature")));
    assert_eq!([&pull["reviewDecision"], &pull["mergeStateStatus"]], ["APPROVED", "CLEAN"]);
    assert_eq!(pull["author"]["login"], "app/helper");
    assert_eq!(pull["reviewRequests"][0]["slug"], "acme/core");
    assert!(gh("pr view 9 --json title").stderr.contains("Could not resolve to a PullRequest"));
}

#[test]
fn gh_judges_checks_and_knows_which_are_required() {
    let github = with_pr(|pr| {
        pr.repo().protect("main").require("build");
        pr.check("build", Conclusion::Success);
        pr.status("deploy", StatusState::Pending);
    });
    let Some(gh) = gh(&github) else { return };
    assert_eq!(gh("pr checks 1").code, 8);
    assert_eq!(
        parse(&gh("pr checks 1 --required --json name,bucket,workflow,event")),
        json!([{ "name": "build", "bucket": "pass", "workflow": "CI", "event": "pull_request" }])
    );
    github.repo(|repo| _ = repo.pr(1).check("build", Conclusion::Failure));
    assert_eq!(gh("pr checks 1").code, 1);
}

#[test]
fn gh_lists_open_pull_requests_newest_first() {
    let github = with_pr(|pr| {
        (2..=150).for_each(|number| _ = pr.repo().open_pr(number, &format!("b{number}")))
    });
    github.repo(|repo| _ = repo.pr(150).close());
    let Some(gh) = gh(&github) else { return };
    let expected: Value = (1..150).rev().map(|number| json!({ "number": number })).collect();
    assert_eq!(parse(&gh("pr list --limit 200 --json number")), expected);
}

#[test]
fn gh_comments_and_merges_only_the_head_it_names() {
    let github = with_pr(|_| {});
    let Some(gh) = gh(&github) else { return };
    gh("pr comment 1 --body Done").success();
    let merge = |head: String| gh(&format!("pr merge 1 --squash --match-head-commit {head}"));
    assert!(merge("f".repeat(40)).stderr.contains("Head branch was modified"));
    merge(github.repo(|repo| repo.tip("feature"))).success();
    let pull = github.repo(|repo| repo.pulls[&1].clone());
    assert_eq!((pull.state, pull.comments[0].body.as_str()), (PrState::Merged, "Done"));
}
