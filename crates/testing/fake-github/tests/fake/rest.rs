//! The REST API and the services beside it.

use std::io;

use drover_fake_github::{Conclusion, Log};
use serde_json::{Value, json};

use crate::client::{AUTHORIZATION, Client, REPO, open, send, with_pr};

#[test]
fn runs_are_filtered_and_paged_newest_first() {
    let github = with_pr(|pr| {
        pr.check("build", Conclusion::Success);
        pr.new_run("Held").conclude(Conclusion::ActionRequired);
        pr.repo().new_run("main", "CI");
    });
    let head = github.repo(|repo| repo.tip("feature"));
    let page = github.get(&format!("actions/runs?head_sha={head}&per_page=1"));
    assert_eq!(page.json()["total_count"], 2);
    assert_eq!(page.json()["workflow_runs"][0]["conclusion"], "action_required");
    assert!(page.header("link").unwrap().contains("per_page=1&page=2>; rel=\"next\""));
    assert_eq!(
        github.get("actions/runs?event=push").json()["workflow_runs"][0]["status"],
        "queued"
    );
    assert_eq!(github.get("commits/feature/status").json()["state"], "pending");
}

#[test]
fn a_renamed_repository_redirects_reads_and_writes_differently() {
    let github = with_pr(|pr| _ = pr.repo().rename("acme/gadgets"));
    assert_eq!(github.ask("nameWithOwner")["data"]["repository"]["nameWithOwner"], "acme/gadgets");
    assert_eq!(github.rest("POST", "issues/1/comments", json!({ "body": "hi" })).status, 307);
    let moved =
        send("GET", &format!("{}/api/v3/repos/{REPO}/pulls/1", github.url()), &[AUTHORIZATION], "")
            .unwrap();
    assert_eq!(moved.status, 301);
    assert_eq!(
        send("GET", moved.header("location").unwrap(), &[AUTHORIZATION], "").unwrap().json()["number"],
        1
    );
}

#[test]
fn an_unchanged_list_costs_nothing_and_an_edit_changes_it() {
    let github = with_pr(|pr| _ = pr.typical());
    let url = format!(
        "{}/repos/{REPO}/pulls/comments?sort=updated&direction=desc&per_page=1",
        github.url()
    );
    let first = send("GET", &url, &[AUTHORIZATION], "").unwrap();
    let condition = format!("if-none-match: {}", first.header("etag").unwrap());
    let again = || send("GET", &url, &[AUTHORIZATION, &condition], "").unwrap();
    assert_eq!((again().status, again().header("x-ratelimit-used")), (304, Some("1")));

    github.edit(|world| {
        world.advance(5);
        world.repo(REPO).pr(1).threads[0].comments[0].edit("Edited");
    });
    assert_eq!(again().json()[0]["body"], "Edited");
}

#[test]
fn rules_leave_out_classic_protection_and_need_a_paid_plan() {
    let github = with_pr(|pr| {
        pr.repo().protect("main").require("classic");
        pr.repo().ruleset("main").require("modern");
    });
    let rules = github.get("rules/branches/main");
    assert!(rules.body.contains("modern") && !rules.body.contains("classic"));
    github.repo(|repo| repo.free_plan = true);
    let refused = github.get("rules/branches/main");
    assert!(refused.status == 403 && refused.body.contains("Upgrade to GitHub Pro"));
}

#[test]
fn a_log_comes_from_another_origin_that_refuses_the_token() {
    let github = with_pr(|_| {});
    let job = |log| {
        let id = github.repo(|repo| {
            let mut pr = repo.pr(1);
            let job = pr.check("build", Conclusion::Failure);
            job.log = log;
            job.id
        });
        github.get(&format!("actions/jobs/{id}/logs"))
    };
    assert_eq!((job(Log::Missing).status, job(Log::Expired).status), (404, 410));

    let redirect =
        job(Log::Generated { line: "noise\n".into(), bytes: 20, tail: "error\n".into() });
    let url = redirect.header("location").unwrap();
    assert!(redirect.status == 302 && !url.starts_with(&format!("{}/", github.url())));
    assert_eq!(send("GET", url, &[], "").unwrap().body, "noise\nnoise\nnoise\nerror\n");
    assert_eq!(send("GET", url, &[AUTHORIZATION], "").unwrap().status, 401);
    assert!(github.requests().last().unwrap().authorized);

    github.repo(|repo| {
        _ = repo.pr(1).check("build", Conclusion::Failure).long_log(&"x".repeat(99), 50_000_000, "")
    });
    let received = io::copy(&mut open("GET", url, &[], ""), &mut io::sink()).unwrap();
    assert!((50_000_000..50_000_200).contains(&received));
}

#[test]
fn a_rerun_queues_only_the_failed_jobs_and_ci_finishes_them() {
    let github = with_pr(|pr| {
        pr.check("lint", Conclusion::Success);
        pr.check("test", Conclusion::Failure).step("Run tests", Conclusion::Failure);
        pr.repo().ci(2, &[("test", Conclusion::Success)]);
    });
    let run = format!("actions/runs/{}", github.repo(|repo| repo.pr(1).workflow("CI").run_id()));
    assert_eq!(
        github.get(&format!("{run}/jobs")).json()["jobs"][1]["steps"][0]["name"],
        "Run tests"
    );
    let rerun = || github.rest("POST", &format!("{run}/rerun-failed-jobs"), Value::Null).status;
    assert_eq!((rerun(), rerun()), (201, 403));
    let jobs = github.get(&format!("{run}/jobs")).json();
    assert_eq!([&jobs["jobs"][0]["status"], &jobs["jobs"][1]["status"]], ["completed", "queued"]);
    let finished = github.get(&run).json();
    assert_eq!((&finished["run_attempt"], &finished["conclusion"]), (&json!(2), &json!("success")));
}

#[test]
fn the_status_page_needs_no_token_and_lists_an_outage() {
    let github = with_pr(|_| {});
    let summary =
        || send("GET", &format!("{}/api/v2/summary.json", github.url()), &[], "").unwrap().json();
    assert_eq!(summary()["status"]["indicator"], "none");
    github.edit(|world| world.outages.insert("Actions".into(), "partial_outage".into()));
    assert_eq!(
        summary()["incidents"][0]["components"],
        json!([{ "id": "br0l2tvcx85d", "name": "Actions", "status": "partial_outage" }])
    );
}

#[test]
fn variables_and_team_memberships_are_found_or_404() {
    let github = with_pr(|_| {});
    assert_eq!(github.get("actions/variables/ROUNDS").status, 404);
    github.rest("POST", "actions/variables", json!({ "name": "ROUNDS", "value": "2" }));
    github.rest("PATCH", "actions/variables/ROUNDS", json!({ "value": "3" }));
    assert_eq!(github.get("actions/variables/ROUNDS").json()["value"], "3");

    github.edit(|world| world.teams.insert("acme/core".into(), vec!["alice".into()]));
    let member = |login| {
        send(
            "GET",
            &format!("{}/orgs/acme/teams/core/memberships/{login}", github.url()),
            &[AUTHORIZATION],
            "",
        )
        .unwrap()
        .status
    };
    assert_eq!((member("alice"), member("bob")), (200, 404));
    assert_eq!(github.get("no/such/path").status, 501);
}
