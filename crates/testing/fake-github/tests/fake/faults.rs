//! Scripted failures and refused reads.

use std::io::Read;

use drover_fake_github::{Conclusion, Fault, StatusState, TokenKind, When};
use serde_json::{Value, json};

use crate::client::{AUTHORIZATION, Client, REPO, each, open, send, with_pr};

const VIEWER: &str = "{viewer{login}}";
const CHECKS: &str = "pullRequest(number:1){number statusCheckRollup{contexts(first:9){nodes{...on CheckRun{name checkSuite{status}} ...on StatusContext{context}}}}}";

#[test]
fn faults_fire_in_order_and_then_the_server_recovers() {
    let github = with_pr(|_| {});
    let cases = [
        (Fault::BadGateway, 502, "<html>"),
        (Fault::GatewayTimeout, 504, "in time"),
        (Fault::TimeoutError, 200, "Something went wrong"),
        (Fault::ResourceLimits, 200, "RESOURCE_LIMITS_EXCEEDED"),
        (Fault::RateLimited(5), 200, r#""RATE_LIMITED""#),
        (Fault::RateLimit(5), 200, "graphql_rate_limit"),
        (Fault::SecondaryLimit { status: 429, retry_after: Some(1) }, 429, "secondary"),
        (Fault::Saml, 200, "SAML"),
        (Fault::raw(418, "tea"), 418, "tea"),
        (Fault::rewrite("octocat", "other"), 200, r#"{"login":"other"}"#),
    ];
    cases.iter().for_each(|(fault, ..)| github.fault(When::graphql(), fault.clone()));
    assert_eq!(github.get("pulls/1").status, 200);
    for (fault, status, text) in cases {
        let reply = github.post(VIEWER, Value::Null).unwrap();
        assert!(reply.status == status && reply.body.contains(text), "{fault:?}: {}", reply.body);
    }
    assert_eq!(github.graphql(VIEWER)["data"]["viewer"]["login"], "octocat");
}

#[test]
fn a_lost_reply_keeps_the_write_and_a_dropped_request_does_not() {
    let github = with_pr(|_| {});
    let url = format!("{}/repos/{REPO}/issues/1/comments", github.url());
    for (fault, comments) in [(Fault::Drop, 0), (Fault::LostReply, 1)] {
        github.fault(When::write(), fault);
        assert!(send("POST", &url, &[AUTHORIZATION], r#"{"body":"hi"}"#).is_none());
        assert_eq!(github.repo(|repo| repo.pr(1).comments.len()), comments);
    }
    assert_eq!(github.writes().len(), 2);
}

#[test]
fn a_cut_off_body_is_shorter_than_promised() {
    let github = with_pr(|_| {});
    github.fault(When::any(), Fault::CutOff);
    let reply = github.post(VIEWER, Value::Null).unwrap();
    assert_eq!((reply.header("content-length"), reply.body.len()), (Some("39"), 19));
}

#[test]
fn a_hung_request_blocks_no_other_and_ends_when_the_fake_stops() {
    let github = with_pr(|_| {});
    github.fault(When::containing("pulls"), Fault::Hang);
    let mut hung = open("GET", &format!("{}/repos/{REPO}/pulls/1", github.url()), &[], "");
    drover_testkit::eventually("the request arrives", || github.request_count() == 1);
    assert_eq!(github.graphql(VIEWER)["errors"], Value::Null);
    drop(github);
    assert_eq!(hung.read(&mut [0]).unwrap(), 0);
}

#[test]
fn a_hook_changes_the_world_just_before_the_chosen_request() {
    let github = with_pr(|_| {});
    github.before(When::graphql().after(1), |world| _ = world.repo(REPO).pr(1).push());
    let counts =
        [(); 3].map(|()| github.pr(1, "commits{totalCount}")["commits"]["totalCount"].clone());
    assert_eq!(counts, [1, 2, 2]);
}

#[test]
fn a_query_times_out_only_when_it_reads_too_many_pull_requests_in_depth() {
    let github = with_pr(|pr| {
        pr.typical();
        (2..=9).for_each(|number| _ = pr.repo().typical_pr(number));
    });
    github.edit(|world| world.max_deep_prs = Some(8));
    let deep =
        "reviewThreads(first:9){nodes{id}} statusCheckRollup{contexts(first:9){nodes{__typename}}}";
    for (count, fields, status) in
        [(9, deep, 502), (8, deep, 200), (9, "statusCheckRollup{state}", 200)]
    {
        let query = format!(
            r#"{{repository(owner:"acme",name:"widgets"){{pullRequests(first:{count}){{nodes{{{fields}}}}}}}}}"#
        );
        assert_eq!(github.post(&query, Value::Null).unwrap().status, status);
    }
}

#[test]
fn a_refusal_nulls_the_nearest_nullable_place() {
    let check = json!({ "name": "build", "checkSuite": { "status": "COMPLETED" } });
    let status = json!({ "context": "deploy" });
    for (what, nodes, path) in [
        ("StatusContext", json!([check, null]), json!([1])),
        ("StatusCheckRollupContextConnection.nodes.0", json!([null, status]), json!([0])),
        ("CheckRun.checkSuite", json!([null, status]), json!([0, "checkSuite"])),
    ] {
        let github = with_pr(|pr| {
            pr.check("build", Conclusion::Success);
            pr.status("deploy", StatusState::Success);
        });
        github.edit(|world| world.forbid(what));
        let reply = github.ask(CHECKS);
        let error = &reply["errors"][0];
        assert_eq!(
            reply["data"]["repository"]["pullRequest"]["statusCheckRollup"]["contexts"]["nodes"],
            nodes
        );
        assert_eq!(error["type"], "FORBIDDEN");
        assert_eq!(error["message"], "Resource not accessible by personal access token");
        assert_eq!(json!(error["path"].as_array().unwrap()[5..]), path);
    }
}

#[test]
fn a_fine_grained_token_reads_runs_and_statuses_but_no_checks() {
    let github = with_pr(|pr| _ = pr.check("build", Conclusion::Success));
    github.edit(|world| world.viewer().kind = TokenKind::FineGrained);
    let reply = github.ask(CHECKS);
    assert_eq!(
        reply["data"]["repository"]["pullRequest"],
        json!({ "number": 1, "statusCheckRollup": null })
    );
    assert_eq!(reply["errors"][0]["type"], "FORBIDDEN");
    let statuses = ["commits/feature/check-runs", "commits/feature/status", "actions/runs"]
        .map(|path| github.get(path).status);
    assert_eq!(statuses, [403, 200, 200]);
}

#[test]
fn one_unreadable_pull_request_hides_no_other() {
    let github = with_pr(|pr| {
        pr.unreadable = true;
        pr.repo().open_pr(2, "other");
    });
    let reply = github.ask("pullRequests(first:9){nodes{number}}");
    assert_eq!(each(&reply["data"]["repository"]["pullRequests"], "number"), json!([null, 2]));
    assert_eq!(reply["errors"][0]["path"], json!(["repository", "pullRequests", "nodes", 0]));
}
