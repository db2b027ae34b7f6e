//! Check suites, check runs and commit statuses.

use super::{CheckStatus, Clock, Conclusion, StatusState, Time};

/// One App's checks on one commit. Each Actions workflow run is a suite.
#[derive(Clone, Debug)]
pub struct Suite {
    /// The database id.
    pub id: u64,
    /// The App that owns it.
    pub app: App,
    /// The workflow run, if the App is Actions.
    pub run: Option<WorkflowRun>,
    /// The branch that it ran for.
    pub branch: String,
    /// Its check runs.
    pub checks: Vec<CheckRun>,
    /// A status and conclusion in place of those that follow from its check runs.
    pub outcome: Option<(CheckStatus, Option<Conclusion>)>,
    /// When it was created.
    pub created_at: Time,
    pub(crate) clock: Clock,
}

/// A GitHub App.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct App {
    /// The database id.
    pub id: u64,
    /// Its slug.
    pub slug: String,
    /// Its display name.
    pub name: String,
    /// Whether reading it through GraphQL is `FORBIDDEN`.
    pub private: bool,
}

/// A run of an Actions workflow.
#[derive(Clone, Debug)]
pub struct WorkflowRun {
    /// The run id.
    pub id: u64,
    /// The workflow's name.
    pub workflow: String,
    /// The workflow's id, which follows from its name at first.
    pub workflow_id: u64,
    /// What started it; `pull_request` at first.
    pub event: String,
    /// The run number.
    pub number: u64,
    /// The attempt, from 1.
    pub attempt: u64,
}

/// A check run. For Actions it is a job, with the same id.
#[derive(Clone, Debug)]
pub struct CheckRun {
    /// The database id.
    pub id: u64,
    /// Its name.
    pub name: String,
    /// How far it has come.
    pub status: CheckStatus,
    /// How it ended.
    pub conclusion: Option<Conclusion>,
    /// When it started.
    pub started_at: Option<Time>,
    /// When it ended.
    pub completed_at: Option<Time>,
    /// The title of its output.
    pub title: Option<String>,
    /// The summary of its output.
    pub summary: Option<String>,
    /// The text of its output.
    pub text: Option<String>,
    /// A link in place of the usual one.
    pub details_url: Option<String>,
    /// Its annotations.
    pub annotations: Vec<Annotation>,
    /// Its steps.
    pub steps: Vec<Step>,
    /// Its log.
    pub log: Log,
    /// Whether reading it through GraphQL is `FORBIDDEN`.
    pub forbidden: bool,
}

/// A note on a check run.
#[derive(Clone, Debug)]
pub struct Annotation {
    /// `FAILURE`, `WARNING` or `NOTICE`.
    pub level: String,
    /// The file, or `.github` for the job as a whole.
    pub path: String,
    /// The line.
    pub line: u64,
    /// Its title.
    pub title: Option<String>,
    /// What it says.
    pub message: String,
}

/// A step of a job.
#[derive(Clone, Debug)]
pub struct Step {
    /// Its name.
    pub name: String,
    /// How it ended, if it has.
    pub conclusion: Option<Conclusion>,
    /// When it started.
    pub started_at: Option<Time>,
    /// When it ended.
    pub completed_at: Option<Time>,
}

/// A job's log.
#[derive(Clone, Debug)]
pub enum Log {
    /// There is none: 404.
    Missing,
    /// It is past retention: 410.
    Expired,
    /// These bytes.
    Text(Vec<u8>),
    /// A log of any size, made while it is sent.
    Generated {
        /// The line that is repeated, with its line ending.
        line: String,
        /// How many bytes the repeats add up to, rounded down to whole lines.
        bytes: u64,
        /// What follows them.
        tail: String,
    },
}

/// A commit status.
#[derive(Clone, Debug)]
pub struct Status {
    /// The database id.
    pub id: u64,
    /// Its name.
    pub context: String,
    /// Its state.
    pub state: StatusState,
    /// Its description.
    pub description: Option<String>,
    /// Its link.
    pub target_url: Option<String>,
    /// Who posted it.
    pub creator: String,
    /// When it was posted.
    pub created_at: Time,
}

impl App {
    /// The App with that slug. `github-actions` has its real id.
    pub fn named(slug: &str) -> Self {
        match slug {
            "github-actions" => {
                Self { id: 15368, slug: slug.into(), name: "GitHub Actions".into(), private: false }
            }
            _ => Self {
                id: Self::id_for(slug),
                slug: slug.into(),
                name: slug.into(),
                private: false,
            },
        }
    }

    /// A steady id for something that is known only by name.
    pub(crate) fn id_for(name: &str) -> u64 {
        let mix = |hash: u64, byte: u8| (hash * 131 + u64::from(byte)) % 999_999_937;
        100_000 + name.bytes().fold(7, mix)
    }
}

impl Suite {
    pub(crate) fn state(&self) -> (CheckStatus, Option<Conclusion>) {
        let all = |status| self.checks.iter().all(|check| check.status == status);
        if let Some(outcome) = self.outcome {
            outcome
        } else if all(CheckStatus::Queued) {
            (CheckStatus::Queued, None)
        } else if all(CheckStatus::Completed) {
            let ends = || self.checks.iter().filter_map(|check| check.conclusion);
            let worst = ends().filter(|end| !end.passes()).max();
            (CheckStatus::Completed, worst.or(ends().min()))
        } else {
            (CheckStatus::InProgress, None)
        }
    }

    /// Whether its jobs count as checks of the commit.
    pub(crate) fn is_in_rollup(&self) -> bool {
        const UNSHOWN: [&str; 6] = [
            "issue_comment",
            "pull_request_review_comment",
            "repository_dispatch",
            "schedule",
            "workflow_dispatch",
            "workflow_run",
        ];
        self.run.as_ref().is_none_or(|run| !UNSHOWN.contains(&run.event.as_str()))
    }

    pub(crate) fn updated_at(&self) -> Time {
        let times = self.checks.iter().filter_map(|check| check.completed_at.or(check.started_at));
        times.fold(self.created_at, Time::max)
    }

    /// The address of a check run's page, under the repository's.
    pub(crate) fn page_of(&self, check: &CheckRun) -> String {
        match &self.run {
            Some(run) => format!("/actions/runs/{}/job/{}", run.id, check.id),
            None => format!("/runs/{}", check.id),
        }
    }
}

impl WorkflowRun {
    pub(crate) fn file_name(&self) -> String {
        format!("{}.yml", self.workflow.to_lowercase().replace(' ', "-"))
    }
}

impl Step {
    pub(crate) fn status(&self) -> CheckStatus {
        self.conclusion.map_or(CheckStatus::InProgress, |_| CheckStatus::Completed)
    }
}
