//! Prices, limits, tokens and validation.

use drover_fake_github::FakeGitHub;
use serde_json::{Value, json};

use crate::client::{Client, send, with_pr};

#[test]
fn a_query_costs_its_possible_requests_divided_by_a_hundred() {
    let github = with_pr(|_| {});
    let threads = "reviewThreads(first:100){nodes{comments(first:20){totalCount}}}";
    let cases = [
        ("name".to_owned(), 1, 0),
        (format!("pullRequest(number:1){{{threads}}}"), 1, 2100),
        (format!("pullRequest(number:1){{{threads} ...{{{threads}}}}}"), 1, 2100),
        (format!("pullRequest(number:1){{a:{threads} b:{threads}}}"), 2, 4200),
        (format!("pullRequests(first:50){{nodes{{{threads}}}}}"), 51, 105_050),
        (format!("pullRequests(first:50){{nodes{{id ... @skip(if:true){{{threads}}}}}}}"), 1, 50),
        // The shape of the worked example in GitHub's documentation.
        ("refs(first:100,refPrefix:\"refs/heads/\"){nodes{associatedPullRequests(first:50){nodes{labels(first:60){totalCount}}}}}".into(), 51, 305_100),
    ];
    for (fields, cost, nodes) in cases {
        github.clear_log();
        let reply = github.graphql(&format!(
            r#"{{rateLimit{{cost nodeCount}} repository(owner:"acme",name:"widgets"){{{fields}}}}}"#
        ));
        assert_eq!(
            reply["data"]["rateLimit"],
            json!({ "cost": cost, "nodeCount": nodes }),
            "{fields}"
        );
        assert_eq!(github.points(), cost);
    }
}

#[test]
fn variables_count_towards_the_price_and_a_dry_run_is_free() {
    let github = with_pr(|_| {});
    let query = r#"query Priced($n:Int=100,$deep:Boolean!){rateLimit(dryRun:true){cost} repository(owner:"acme",name:"widgets"){
        pullRequests(first:$n){nodes{id reviews(first:10) @include(if:$deep){nodes{comments(first:1){totalCount}}}}}}}"#;
    for (variables, cost) in [
        (json!({ "deep": true }), 11),
        (json!({ "deep": true, "n": 20 }), 2),
        (json!({ "deep": false }), 1),
    ] {
        assert_eq!(
            github.post(query, variables).unwrap().json(),
            json!({ "data": { "rateLimit": { "cost": cost } } })
        );
    }
    assert_eq!(github.points(), 0);
    assert_eq!(github.requests()[0].operation.as_deref(), Some("Priced"));
}

#[test]
fn a_query_beyond_the_limits_is_refused_whole() {
    let github = with_pr(|_| {});
    for (fields, kind) in [
        ("pullRequests{nodes{id}}", "MISSING_PAGINATION_BOUNDARIES"),
        ("pullRequests(first:101){nodes{id}}", "EXCESSIVE_PAGINATION"),
        ("pullRequests(last:0){nodes{id}}", "INVALID_PAGINATION"),
        (
            "pullRequests(first:100){nodes{reviewThreads(first:100){nodes{comments(first:50){totalCount}}}}}",
            "MAX_NODE_LIMIT_EXCEEDED",
        ),
    ] {
        let reply = github.ask(fields);
        assert_eq!((&reply["errors"][0]["type"], reply.get("data")), (&json!(kind), None));
    }
}

#[test]
fn an_enterprise_server_rejects_a_field_it_lacks_even_when_skipped() {
    let github = with_pr(|_| {});
    let fields = "pullRequest(number:1){number stack @include(if:false){size}}";
    assert_eq!(github.ask(fields)["errors"], Value::Null);

    github.edit(|world| world.enterprise("3.22.0", &["PullRequest.stack"]));
    assert_eq!(
        github.ask(fields),
        json!({ "errors": [{
            "path": ["query", "repository", "pullRequest", "stack"],
            "extensions": { "code": "undefinedField", "typeName": "PullRequest", "fieldName": "stack" },
            "message": "Field 'stack' doesn't exist on type 'PullRequest'",
        }] })
    );
    let reply = github.post(r#"{__type(name:"PullRequest"){fields{name}}}"#, Value::Null).unwrap();
    assert!(reply.body.contains(r#""stackEntry""#) && !reply.body.contains(r#""stack""#));
    assert_eq!(reply.header("x-github-enterprise-version"), Some("3.22.0"));
}

#[test]
fn a_misspelt_argument_or_broken_syntax_is_an_error() {
    let github = with_pr(|_| {});
    let reply = github.ask("pullRequests(lastt:1){totalCount}");
    assert_eq!(reply["errors"][0]["extensions"]["code"], "argumentNotAccepted");
    assert!(
        github.graphql("{viewer{")["errors"][0]["message"].as_str().unwrap().contains("syntax")
    );
}

#[test]
fn the_last_point_buys_an_answer_and_then_the_limit_holds_until_the_reset() {
    let github = FakeGitHub::start().unwrap();
    let ask = || github.post("{viewer{login}}", Value::Null).unwrap();
    github.edit(|world| world.graphql_budget.leave(1, 600));
    let last = ask();
    assert_eq!(last.header("x-ratelimit-remaining"), Some("0"));
    assert_eq!(last.json()["data"]["viewer"]["login"], "octocat");
    assert_eq!(ask().json()["errors"][0]["type"], "RATE_LIMITED");

    github.edit(|world| world.graphql_budget.leave(0, 0));
    assert_eq!(ask().header("x-ratelimit-remaining"), Some("4999"));
}

#[test]
fn a_missing_or_unknown_token_is_refused_and_logged() {
    let github = FakeGitHub::start().unwrap();
    for headers in [&[][..], &["authorization: Bearer wrong"]] {
        let reply = send("POST", &github.graphql_url(), headers, r#"{"query":"{viewer{login}}"}"#);
        assert_eq!(reply.unwrap().status, 401);
    }
    assert_eq!(github.requests().iter().map(|it| it.authorized).collect::<Vec<_>>(), [false, true]);
}
