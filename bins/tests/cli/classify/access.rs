//! Finding the token, the repository and the pull request, and saying what to do without them.

use std::process::Command;

use drover_fake_github::{Fault, When};
use drover_testkit::Run;

use super::PASSING;
use crate::stage::Stage;

fn without_token(stage: &Stage) -> Command {
    let mut command = stage.command("pr-classify 38");
    command.env_remove("GH_TOKEN");
    command
}

#[track_caller]
fn assert_error(command: &mut Command, cure: &str) {
    let line = Run::of(command).success();
    assert!(line.starts_with("ERROR reason=\"gh pr view "), "{line}");
    assert!(line.contains(cure) && line.lines().count() == 1, "{line}");
}

#[test]
fn whatever_is_missing_is_one_error_line_that_says_what_to_do() {
    let stage = Stage::green();
    let command = || stage.command("pr-classify 38");
    assert_error(&mut without_token(&stage), "set GH_TOKEN, or run `gh auth login");
    assert_error(command().env_remove("GH_REPO"), "pass --repo OWNER/REPO");
    assert_eq!(stage.github.request_count(), 0);

    assert_error(command().env("GH_TOKEN", "expired"), "rejected the token");
    assert_error(command().args(["-R", "acme/absent"]), "acme/absent was not found; check");
    assert_error(&mut stage.command("pr-classify 99"), "no pull request 99; check the number");
    stage.github.fault(When::any(), Fault::RateLimited(900));
    assert_error(&mut command(), "rate limited; try again after");
    assert!(!stage.sandbox.path().join(".sdlc/pr-cursors").exists());
}

#[test]
fn the_token_is_found_where_gh_finds_it_and_in_the_same_order() {
    let stage = Stage::green();
    let token = stage.github.token();
    let passes = |command: &mut Command| assert_eq!(Run::of(command).success(), PASSING);

    // As `sh auth token --hostname HOST`, this script stands in for gh.
    let script = format!("[ \"$*\" = 'token --hostname github.com' ] && echo {token}");
    stage.sandbox.write("auth", script);
    passes(without_token(&stage).env("GH_PATH", "/bin/sh"));

    let log_in = |token: &str| {
        let hosts = format!("github.com:\n    user: octocat\n    oauth_token: {token}\n");
        stage.sandbox.write("gh/hosts.yml", hosts);
    };
    let logged_in = || {
        let mut command = without_token(&stage);
        command.env("GH_CONFIG_DIR", stage.sandbox.path().join("gh"));
        command
    };
    log_in(token);
    passes(&mut logged_in());

    log_in("outranked");
    passes(logged_in().env("GH_TOKEN", "").env("GITHUB_TOKEN", token));
    passes(logged_in().env("GH_TOKEN", token).env("GITHUB_TOKEN", "outranked"));
}

#[test]
fn an_enterprise_host_takes_its_own_token_and_never_github_coms() {
    let stage = Stage::green();
    let mut command = stage.command("pr-classify 38");
    command.env("GH_HOST", stage.github.url());
    assert_error(&mut command, "set GH_ENTERPRISE_TOKEN");
    assert_eq!(stage.github.request_count(), 0);

    command.env("GH_ENTERPRISE_TOKEN", stage.github.token());
    assert_eq!(Run::of(&mut command).success(), PASSING);
}

#[test]
fn verbose_logs_the_request_and_its_cost_and_never_the_token() {
    let stage = Stage::green();
    let run = stage.run("pr-classify 38 --verbose");
    assert_eq!(run.success(), PASSING);
    assert!(run.stderr.contains("requests: 1, GraphQL points: "), "{run:?}");
    assert!(!run.stderr.contains(stage.github.token()));
}
