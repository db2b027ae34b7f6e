//! `pr-logs` and `pr-health` on a real Gitea, with a runner that only reports.

use drover_testkit::{Gitea, GiteaRepo, Run, Sandbox, eventually};
use serde_json::{Value, json};

use crate::stage::{json, on_gitea};

const WORKFLOW_FILE: &str = ".gitea/workflows/ci.yml";
const WORKFLOW: &str = "name: CI
on: {pull_request: {paths: ['src/**']}}
jobs: {test: {runs-on: any, steps: [{name: Compile, run: make}]}}
";

/// Speaks the runners' protocol for one repository.
struct Runner {
    service: String,
    identity: Value,
}

impl Runner {
    fn register(gitea: &Gitea, repo: &GiteaRepo<'_>) -> Self {
        let service = format!("{}/api/actions/runner.v1.RunnerService", gitea.url());
        let mut runner = Self { service, identity: Value::Null };
        let token = &repo.call("POST", "/actions/runners/registration-token", json!({}))["token"];
        let request = json!({"name": "test", "token": token, "labels": ["any"]});
        runner.identity = runner.call("Register", &request)["runner"].take();
        runner
    }

    fn call(&self, method: &str, body: &Value) -> Value {
        let client = drover_testkit::http_client();
        let reply = (client.post(format!("{}/{method}", self.service)).json(body))
            .header("x-runner-uuid", self.identity["uuid"].as_str().unwrap_or_default())
            .header("x-runner-token", self.identity["token"].as_str().unwrap_or_default())
            .send()
            .unwrap();
        assert!(reply.status().is_success(), "{method}: {:?}", reply.text());
        reply.json().unwrap()
    }

    fn fail_any_waiting_job(&self, log: &[&str]) {
        let id = self.call("FetchTask", &json!({}))["task"]["id"].take();
        if id.is_null() {
            return;
        }
        let now = chrono::Utc::now();
        let rows: Vec<_> = log.iter().map(|line| json!({"time": now, "content": line})).collect();
        self.call("UpdateLog", &json!({"taskId": id, "rows": rows, "noMore": true}));
        let mut state = json!({"result": "RESULT_FAILURE", "startedAt": now, "stoppedAt": now});
        state["steps"] = json!([state]);
        state["id"] = id;
        self.call("UpdateTask", &json!({"state": state}));
    }
}

#[test]
fn a_failed_job_shows_its_log_and_an_outside_status_its_description() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    repo.commit("feature", WORKFLOW_FILE, WORKFLOW);
    repo.commit("feature", "src/a.c", "int");
    let pr = repo.open_pr("feature", "main");
    let clone = repo.clone_in(&sandbox);
    let run = |line| Run::of(&mut on_gitea(&sandbox, &clone, &gitea.owner, line));
    assert_eq!(run("pr-logs 1").code, 10);

    let log = ["a.c:1:1: error: expected ';'", "  ❌  Failure - Main Compile", "🏁  Job failed"];
    let runner = Runner::register(gitea, &repo);
    pr.status("deploy", "failure");
    // Gitea may start the workflow twice for one head, and the later run replaces the status.
    let mut shown = String::new();
    eventually("the job has failed", || {
        runner.fail_any_waiting_job(&log);
        shown = run("pr-logs 1 --rerun").stdout;
        shown.contains("== CI")
    });
    assert!(shown.contains("== CI / test (pull_request): failure in step \"Compile\""), "{shown}");
    assert!(shown.contains("\n 1 a.c:1:1: error: expected ';'\n"), "{shown}");
    assert!(shown.contains("it is an outside check") && !shown.contains("Job failed"), "{shown}");
    assert!(shown.contains("API cannot re-run"), "{shown}");
}

#[test]
fn runs_are_compared_though_there_is_no_status_page() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    repo.commit("feature", WORKFLOW_FILE, WORKFLOW);
    repo.commit("feature", "src/a.c", "int");
    repo.open_pr("feature", "main");
    let clone = repo.clone_in(&sandbox);
    let line = "pr-health 1 --min-age 0";
    let health = || json(&Run::of(&mut on_gitea(&sandbox, &clone, &gitea.owner, line)));
    eventually("the first head has a run", || repo.get("/actions/runs")["total_count"] != 0);

    repo.commit("feature", "src/b.c", "int");
    eventually("the second head is clean", || health()["self_measured"] == "clean");
    let clean = health();
    assert_eq!((&clean["verdict"], &clean["status_page_url"]), (&json!("unknown"), &Value::Null));

    repo.commit("feature", WORKFLOW_FILE, &WORKFLOW.replace("src", "nowhere"));
    assert_eq!(health()["anomalies"][0]["kind"], "no_run_for_head");
}
