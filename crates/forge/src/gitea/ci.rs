//! Gitea Actions, which reports each job as a status that links to the job's page.

use std::hash::Hash;
use std::io::Read;

use drover_facts::{Annotation, BranchRun, BranchRuns, Check, PrFacts, Sha, Time, build};
use serde::Deserialize;
use url::Url;

use super::Gitea;
use super::paging::Row;
use crate::http::{Method, Request};
use crate::{Attempt, ForgeError, Job, actions};

const RUNS_PAGE_SIZE: usize = 50;
const NO_RERUN: ForgeError = ForgeError::Unsupported("re-run a job; do that on the job's page");

#[derive(Deserialize)]
pub(super) struct Runs {
    total_count: usize,
    workflow_runs: Option<Vec<Run>>,
}

#[derive(Deserialize)]
pub(super) struct Run {
    id: u64,
    /// `<workflow file>@<ref>`.
    path: String,
    event: String,
    head_sha: Sha,
    html_url: String,
    status: String,
    #[serde(default)]
    run_attempt: u32,
}

#[derive(Deserialize)]
pub(crate) struct Jobs {
    jobs: Option<Vec<actions::Job>>,
}

#[derive(Deserialize)]
struct Commit {
    /// The committer's date.
    created: Option<Time>,
}

impl Gitea {
    /// The numbers in the link are not those of the API, so the job is found by the link itself.
    pub(crate) fn job(&self, head: &Sha, check: &Check) -> Result<Option<Job>, ForgeError> {
        let page = check.url.as_deref().and_then(path_of);
        let Some(page) = page.filter(|page| page.contains("/actions/runs/")) else {
            return Ok(None);
        };
        let is_ours = |run: &Run| {
            path_of(&run.html_url).is_some_and(|run| page.starts_with(&format!("{run}/jobs/")))
        };
        let run = match self.runs_on(head) {
            // Only the owner may list runs, though anyone may read one.
            Err(refusal @ ForgeError::Forbidden(_)) => {
                Some(self.search_for_run(&page)?.ok_or(refusal)?)
            }
            runs => runs?.into_iter().find(is_ours).map(|run| run.id),
        };
        let Some(run) = run else { return Ok(None) };
        let mut jobs = self.jobs(run)?.into_iter();
        Ok(jobs.find(|job| job.url.as_deref().and_then(path_of).as_ref() == Some(&page)))
    }

    pub(crate) fn jobs(&self, run_id: u64) -> Result<Vec<Job>, ForgeError> {
        Ok(self.wire_jobs(run_id)?.into_iter().map(Job::from).collect())
    }

    pub(crate) fn job_log(&self, job_id: u64) -> Result<Option<Box<dyn Read + Send>>, ForgeError> {
        self.http.download(&self.get(&["actions/jobs", &job_id.to_string(), "logs"]))
    }

    pub(crate) fn annotations(&self, _: u64) -> Result<Vec<Annotation>, ForgeError> {
        Ok(Vec::new())
    }

    /// No filter selects a pull request's runs, so they are picked from the repository's latest.
    pub(crate) fn branch_runs(&self, pr: &PrFacts) -> Result<BranchRuns, ForgeError> {
        let refs =
            [format!("@refs/pull/{}/head", pr.number), format!("@refs/heads/{}", pr.head_ref)];
        let request = self.get(&["actions/runs"]).query("limit", RUNS_PAGE_SIZE).query("page", 1);
        let page: Runs = self.read(&request)?;
        let runs = page.workflow_runs.unwrap_or_default();
        let truncated = page.total_count > runs.len();
        let runs = runs.into_iter().filter_map(|Run { path, head_sha, event, .. }| {
            let workflow = refs.iter().find_map(|name| path.strip_suffix(name))?.to_owned();
            // A push to an open pull request starts the same workflows under another name.
            let event = if event == "pull_request_sync" { "pull_request".into() } else { event };
            Some(build!(BranchRun { head: head_sha, workflow, event }))
        });
        Ok(build!(BranchRuns { runs: runs.collect(), truncated }))
    }

    pub(crate) fn commit_time(&self, commit: &Sha) -> Result<Option<Time>, ForgeError> {
        let request = self.get(&["git/commits", commit.as_str()]);
        let brief = ["stat", "files", "verification"].into_iter();
        let request = brief.fold(request, |request, part| request.query(part, false));
        Ok(self.read::<Commit>(&request)?.created)
    }

    pub(crate) fn attempts(&self, head: &Sha) -> Result<Vec<Attempt>, ForgeError> {
        self.is_recent()?.then_some(()).ok_or(NO_RERUN)?;
        let attempt = |run: Run| {
            // A release that does not count a run's attempts counts those of its jobs.
            let jobs = self.wire_jobs(run.id)?;
            let number =
                jobs.iter().map(|job| job.run_attempt).fold(run.run_attempt.max(1), u32::max);
            Ok(Attempt { run_id: run.id, number, is_finished: run.status == "completed" })
        };
        self.runs_on(head)?.into_iter().map(attempt).collect()
    }

    pub(crate) fn rerun_failed_jobs(&self, run_id: u64) -> Result<(), ForgeError> {
        self.is_recent()?.then_some(()).ok_or(NO_RERUN)?;
        let url = self.url(&["actions/runs", &run_id.to_string(), "rerun-failed-jobs"]);
        self.http.send(&Request::write(Method::POST, url, None))?.success().map(drop)
    }

    pub(crate) fn cancel_run(&self, _: u64) -> Result<(), ForgeError> {
        Err(ForgeError::Unsupported("cancel a run"))
    }

    fn runs_on(&self, head: &Sha) -> Result<Vec<Run>, ForgeError> {
        self.list(|| self.get(&["actions/runs"]).query("head_sha", head)).whole()
    }

    fn wire_jobs(&self, run_id: u64) -> Result<Vec<actions::Job>, ForgeError> {
        self.list(|| self.get(&["actions/runs", &run_id.to_string(), "jobs"])).whole()
    }
}

/// The host is left out, since a server may know itself by another name than we do.
fn path_of(link: &str) -> Option<String> {
    Some(Url::parse(link).ok()?.path().to_lowercase())
}

impl From<Runs> for Option<Vec<Run>> {
    fn from(page: Runs) -> Self {
        page.workflow_runs
    }
}

impl Row for Run {
    type Page = Runs;

    fn key(&self) -> impl Eq + Hash + use<> {
        self.id
    }
}

impl From<Jobs> for Option<Vec<actions::Job>> {
    fn from(page: Jobs) -> Self {
        page.jobs
    }
}

impl Row for actions::Job {
    type Page = Jobs;

    fn key(&self) -> impl Eq + Hash + use<> {
        self.id
    }
}
