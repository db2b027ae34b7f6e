//! Actions: workflow runs, jobs, logs and variables.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::view::when;
use super::{Call, Reply, not_found, number, ok};
use crate::http::Response;
use crate::model::{CheckRun, CheckStatus, Commit, Conclusion, Log, Suite, Time, WorkflowRun};

type Run<'a> = (&'a Commit, &'a Suite, &'a WorkflowRun);

impl Call<'_> {
    fn all_runs(&self) -> impl Iterator<Item = Run<'_>> {
        self.repo().commits.values().flat_map(|commit| {
            commit.suites.iter().filter_map(move |suite| Some((commit, suite, suite.run.as_ref()?)))
        })
    }

    pub(super) fn find_run(&self, id: &str) -> Result<Run<'_>, Response> {
        let id = number(id)?;
        self.all_runs().find(|(.., run)| run.id == id).ok_or_else(not_found)
    }

    pub(super) fn runs(&self, workflow: Option<&str>) -> Reply {
        let since = self.request.param("created").and_then(|filter| {
            let text = filter.strip_prefix('>')?.trim_start_matches('=');
            text.parse::<Time>().or_else(|_| format!("{text}T00:00:00Z").parse()).ok()
        });
        let wanted = |(commit, suite, run): &Run<'_>| {
            let (status, conclusion) = suite.state();
            self.admits("head_sha", &commit.oid)
                && self.admits("branch", &suite.branch)
                && self.admits("event", &run.event)
                && (self.admits("status", &status.lower())
                    || conclusion.is_some_and(|it| self.admits("status", &it.lower())))
                && since.is_none_or(|since| suite.created_at >= since)
                && workflow
                    .is_none_or(|it| it == run.workflow_id.to_string() || it == run.file_name())
        };
        let mut runs: Vec<_> = self.all_runs().filter(wanted).collect();
        runs.sort_by_key(|(_, suite, run)| std::cmp::Reverse((suite.created_at, run.id)));
        self.page(Some("workflow_runs"), runs, |run| self.show_run(*run))
    }

    pub(super) fn workflows(&self) -> Reply {
        let by_id: BTreeMap<_, _> =
            self.all_runs().map(|(.., run)| (run.workflow_id, run)).collect();
        self.page(Some("workflows"), by_id.into_values().collect(), |run| {
            let path = format!(".github/workflows/{}", run.file_name());
            json!({ "id": run.workflow_id, "name": run.workflow, "path": path, "state": "active" })
        })
    }

    pub(super) fn run(&self, id: &str) -> Reply {
        ok(self.show_run(self.find_run(id)?))
    }

    pub(super) fn jobs(&self, id: &str) -> Reply {
        let run = self.find_run(id)?;
        self.page(Some("jobs"), run.1.checks.iter().collect(), |job| self.show_job(run, job))
    }

    pub(super) fn find_job(&self, id: &str) -> Result<(Run<'_>, &CheckRun), Response> {
        let (commit, suite, check) = self.find_check(id)?;
        Ok(((commit, suite, suite.run.as_ref().ok_or_else(not_found)?), check))
    }

    pub(super) fn job(&self, id: &str) -> Reply {
        let (run, job) = self.find_job(id)?;
        ok(self.show_job(run, job))
    }

    pub(super) fn job_log(&self, id: &str) -> Reply {
        let (_, job) = self.find_job(id)?;
        match job.log {
            _ if job.status != CheckStatus::Completed => Err(not_found()),
            Log::Missing => Err(not_found()),
            Log::Expired => Err(Response::message(410, "Gone")),
            _ => {
                let url = format!("{}/job-logs/{}?sig=signed", self.origins.storage, job.id);
                Ok(Response::empty(302).header("location", url))
            }
        }
    }

    pub(super) fn variables(&self) -> Reply {
        let variables = self.repo().variables.iter().collect();
        self.page(
            Some("variables"),
            variables,
            |(name, value)| json!({ "name": name, "value": value }),
        )
    }

    pub(super) fn variable(&self, name: &str) -> Reply {
        ok(json!({ "name": name, "value": self.repo().variables.get(name).ok_or_else(not_found)? }))
    }

    fn show_run(&self, (commit, suite, run): Run<'_>) -> Value {
        // A run lists only the open pull requests of its own repository, never those from forks.
        let pulls = self.repo().open_numbers(|pull| pull.is_from(&suite.branch));
        json!({
            "id": run.id,
            "name": run.workflow,
            "workflow_id": run.workflow_id,
            "path": format!(".github/workflows/{}", run.file_name()),
            "check_suite_id": suite.id,
            "head_sha": commit.oid,
            "head_branch": suite.branch,
            "event": run.event,
            "status": suite.state().0.lower(),
            "conclusion": suite.state().1.map(Conclusion::lower),
            "run_number": run.number,
            "run_attempt": run.attempt,
            "created_at": when(suite.created_at),
            "run_started_at": when(suite.created_at),
            "updated_at": when(suite.updated_at()),
            "html_url": self.url(&format!("/actions/runs/{}", run.id)),
            "pull_requests": pulls.iter().map(|number| json!({ "number": number })).collect::<Value>(),
        })
    }

    fn show_job(&self, (commit, suite, run): Run<'_>, job: &CheckRun) -> Value {
        let mut shown = self.show_work(commit, suite, job);
        shown["run_id"] = run.id.into();
        shown["run_attempt"] = run.attempt.into();
        shown["workflow_name"] = run.workflow.as_str().into();
        shown["head_branch"] = suite.branch.as_str().into();
        shown["created_at"] = when(suite.created_at);
        let steps = (1..).zip(&job.steps).map(|(number, step)| {
            json!({
                "number": number,
                "name": step.name,
                "status": step.status().lower(),
                "conclusion": step.conclusion.map(Conclusion::lower),
                "started_at": when(step.started_at),
                "completed_at": when(step.completed_at),
            })
        });
        shown["steps"] = steps.collect();
        shown
    }
}
