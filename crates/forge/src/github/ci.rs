//! GitHub Actions.

use std::collections::HashMap;
use std::io::Read;

use drover_facts::{
    Annotation, BranchRun, BranchRuns, Check, CheckKind, CiSigns, CommitChecks, PrFacts, Sha, Time,
    build,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::GitHub;
use super::graphql::{Call, decode};
use super::read::checks;
use super::rest::PAGE_SIZE;
use crate::http::Method;
use crate::{Attempt, ForgeError, Job, actions};

const COMMIT_TIME: &str = "query CommitTime($owner: String!, $name: String!, $commit: GitObjectID!) {
    rateLimit { cost }
    repository(owner: $owner, name: $name) { object(oid: $commit) { ... on Commit { committedDate } } }
}";

const RECENT_COMMITS: &str = "query RecentCommits($owner: String!, $name: String!, $tip: GitObjectID!, $count: Int!, $size: Int!) {
    rateLimit { cost }
    repository(owner: $owner, name: $name) {
        object(oid: $tip) { ... on Commit { history(first: $count) { nodes { ...CommitChecks } } } }
    }
}";

// Earlier commits count, or a branch that was just updated would seem to have no CI.
const SAMPLE: &str = "query CheckSample($owner: String!, $name: String!, $size: Int!) {
    rateLimit { cost }
    repository(owner: $owner, name: $name) {
        pullRequests(first: 10, orderBy: {field: UPDATED_AT, direction: DESC}) {
            nodes { commits(last: 3) { nodes { commit { ...CommitChecks } } } }
        }
    }
}";

#[derive(Deserialize)]
struct Runs {
    workflow_runs: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    id: u64,
    workflow_id: Option<u64>,
    /// The workflow's name, or the run's own where the workflow sets `run-name`.
    name: Option<String>,
    event: String,
    head_sha: Sha,
    status: Option<String>,
    run_attempt: Option<u32>,
}

#[derive(Deserialize)]
struct Note {
    annotation_level: Option<String>,
    path: String,
    start_line: Option<u32>,
    message: Option<String>,
}

impl GitHub {
    pub(crate) fn job(&self, _: &Sha, check: &Check) -> Result<Option<Job>, ForgeError> {
        let is_job = check.kind == CheckKind::CheckRun && check.run_id.is_some();
        let Some(id) = check.id.filter(|_| is_job) else { return Ok(None) };
        // A check that a step created shares the run's suite, and is no job.
        let request = self.get(&["actions", "jobs", &id.to_string()]);
        Ok(self.http.fetch::<actions::Job>(&request)?.map(Job::from))
    }

    pub(crate) fn jobs(&self, run_id: u64) -> Result<Vec<Job>, ForgeError> {
        let request = || self.get(&["actions", "runs", &run_id.to_string(), "jobs"]);
        Ok(self.counted_list::<actions::Job>("jobs", request)?.into_iter().map(Job::from).collect())
    }

    pub(crate) fn job_log(&self, job_id: u64) -> Result<Option<Box<dyn Read + Send>>, ForgeError> {
        self.http.download(&self.get(&["actions", "jobs", &job_id.to_string(), "logs"]))
    }

    pub(crate) fn annotations(&self, check_id: u64) -> Result<Vec<Annotation>, ForgeError> {
        let request = self.get(&["check-runs", &check_id.to_string(), "annotations"]);
        let request = request.query("per_page", PAGE_SIZE);
        let notes: Vec<Note> = self.http.exchange(&request, |reply| reply.success()?.json())?;
        let convert = |note: Note| {
            build!(Annotation {
                level: note.annotation_level.map(Into::into),
                path: note.path,
                line: note.start_line,
                message: note.message.unwrap_or_default(),
            })
        };
        Ok(notes.into_iter().map(convert).collect())
    }

    pub(crate) fn branch_runs(&self, pr: &PrFacts) -> Result<BranchRuns, ForgeError> {
        let request = self.get(&["actions", "runs"]).query("branch", &pr.head_ref);
        let request = request.query("per_page", PAGE_SIZE);
        let page: Runs = self.http.exchange(&request, |reply| reply.success()?.json())?;
        let truncated = page.workflow_runs.len() >= PAGE_SIZE;
        let mut latest_names = HashMap::new();
        let runs = page.workflow_runs.into_iter().map(|run| {
            let mut workflow = run.name.unwrap_or_default();
            if let Some(id) = run.workflow_id {
                workflow = latest_names.entry(id).or_insert(workflow).clone();
            }
            build!(BranchRun { head: run.head_sha, workflow, event: run.event })
        });
        Ok(build!(BranchRuns { runs: runs.collect(), truncated }))
    }

    pub(crate) fn commit_time(&self, commit: &Sha) -> Result<Option<Time>, ForgeError> {
        let call = Call::read("CommitTime", COMMIT_TIME, json!({ "commit": commit }));
        self.graphql(&call)?.whole("/repository/object/committedDate")
    }

    pub(crate) fn recent_commits(
        &self,
        tip: &Sha,
        count: usize,
    ) -> Result<Vec<CommitChecks>, ForgeError> {
        let call = Call::read(
            "RecentCommits",
            RECENT_COMMITS,
            json!({ "tip": tip, "count": count, "size": 50 }),
        );
        let mut answer = self.graphql(&Call { omitted: &["annotations", "policyFile"], ..call })?;
        answer.problems.retain(|problem| !problem.is_under("app"));
        let convert = |commit: &Value| {
            let (sha, committed_at) = (decode(&commit["oid"])?, decode(&commit["committedDate"])?);
            let (mut checks, _) = checks::convert(decode(commit)?);
            if commit["statusCheckRollup"]["contexts"]["pageInfo"]["hasNextPage"] == true {
                checks.rows.mark_unknown("only its first checks were read");
            }
            Ok(build!(CommitChecks { sha, committed_at, checks }))
        };
        answer
            .whole::<Vec<Value>>("/repository/object/history/nodes")?
            .iter()
            .map(convert)
            .collect()
    }

    pub(crate) fn ci_signs(&self, _: &PrFacts) -> Result<CiSigns, ForgeError> {
        let sample = self.sample();
        let has_job = sample.iter().flatten().flatten().any(|check| check.run_id.is_some());
        let has_pull_workflows = has_job || self.has_pull_run()?;
        // A token that may not read checks has learnt enough from a run.
        let recent = if has_pull_workflows { sample.unwrap_or_default() } else { sample? };
        Ok(build!(CiSigns { recent, has_pull_workflows }))
    }

    fn has_pull_run(&self) -> Result<bool, ForgeError> {
        let request = self.get(&["actions", "runs"]).query("event", "pull_request");
        let runs: Option<Value> = self.http.fetch(&request.query("per_page", 1))?;
        // A server without Actions has no such address.
        runs.map_or(Ok(false), |runs| Ok(decode::<u64>(&runs["total_count"])? > 0))
    }

    fn sample(&self) -> Result<Vec<Vec<Check>>, ForgeError> {
        let call = Call::read("CheckSample", SAMPLE, json!({ "size": 20 }));
        let omitted = &["annotations", "checkSuites", "policyFile"];
        let mut answer = self.graphql(&Call { omitted, ..call })?;
        answer.problems.retain(|problem| !problem.is_under("app"));
        let pulls: Vec<Value> = answer.whole("/repository/pullRequests/nodes")?;
        let mut sample = Vec::new();
        for node in pulls.iter().filter_map(|it| it["commits"]["nodes"].as_array()).flatten() {
            let (checks, _) = checks::convert(decode(&node["commit"])?);
            sample.push(checks.rows.seen().clone());
        }
        sample.retain(|rows| !rows.is_empty());
        Ok(sample)
    }

    pub(crate) fn attempts(&self, head: &Sha) -> Result<Vec<Attempt>, ForgeError> {
        let request = || self.get(&["actions", "runs"]).query("head_sha", head);
        let attempt = |run: Run| {
            let uncounted = ForgeError::Unsupported("count a run's attempts");
            let is_finished = run.status.as_deref() == Some("completed");
            Ok(Attempt { run_id: run.id, number: run.run_attempt.ok_or(uncounted)?, is_finished })
        };
        self.counted_list("workflow_runs", request)?.into_iter().map(attempt).collect()
    }

    pub(crate) fn cancel_run(&self, run_id: u64) -> Result<(), ForgeError> {
        let path = ["actions", "runs", &run_id.to_string(), "cancel"];
        let reply = self.http.send(&self.change(Method::POST, &path, json!({})))?;
        if reply.status == 409 { Ok(()) } else { reply.success().map(drop) }
    }

    pub(crate) fn rerun_failed_jobs(&self, run_id: u64) -> Result<(), ForgeError> {
        let path = ["actions", "runs", &run_id.to_string(), "rerun-failed-jobs"];
        self.http.send(&self.change(Method::POST, &path, json!({})))?.success().map(drop)
    }
}
