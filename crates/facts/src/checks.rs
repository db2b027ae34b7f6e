//! A commit's checks, which also load from pr-check's summary of them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Annotation, AnnotationLevel, Check, CheckState, Section, Sha, Time, WorkflowRun};

/// Everything that reported on one commit.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", from = "SavedChecks")]
#[non_exhaustive]
pub struct Checks {
    /// The commit that they are for, which can trail the head.
    pub commit: Option<Sha>,
    /// What could be asked.
    pub source: CheckSource,
    /// Check runs and statuses in the forge's order, replaced ones included.
    pub rows: Section<Vec<Check>>,
    /// Workflow runs, including those that have no job yet.
    pub runs: Section<Vec<WorkflowRun>>,
}

/// What the checks were read from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CheckSource {
    /// The forge's full list.
    #[default]
    Rollup,
    /// Workflow runs and statuses alone, because the token may not read check runs.
    RunsAndStatuses,
}

/// One commit of a branch, with its checks.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct CommitChecks {
    /// Its id.
    pub sha: Sha,
    /// When it was committed.
    pub committed_at: Option<Time>,
    /// What reported on it.
    pub checks: Checks,
}

/// What usually reports on the pull requests of a repository.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct CiSigns {
    /// The checks of each of the last few commits of the latest pull requests that has any.
    pub recent: Vec<Vec<Check>>,
    /// Whether a workflow has run on a pull request, or is set to.
    pub has_pull_workflows: bool,
}

/// The name of a row that a summary implies and does not name.
const UNNAMED: &str = "unnamed check";

/// Both forms of `checks`: rows as they are dumped, and a fixture's summary.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct SavedChecks {
    commit: Option<Sha>,
    source: CheckSource,
    rows: Section<Vec<Check>>,
    runs: Section<Vec<WorkflowRun>>,
    unknown: Option<String>,
    rollup: Option<String>,
    failing: Vec<String>,
    failing_urls: Vec<NamedUrl>,
    blocked: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct NamedUrl {
    name: String,
    url: Option<String>,
}

impl From<SavedChecks> for Checks {
    fn from(saved: SavedChecks) -> Self {
        let summarised = saved.summarised_rows();
        let mut rows = saved.rows;
        rows.seen_mut().extend(summarised);
        if let Some(reason) = saved.unknown {
            rows.mark_unknown(reason);
        }
        Self { commit: saved.commit, source: saved.source, rows, runs: saved.runs }
    }
}

impl SavedChecks {
    fn summarised_rows(&self) -> Vec<Check> {
        let only_blocked = self.blocked.iter().filter(|name| !self.failing.contains(name));
        let mut rows: Vec<Check> =
            self.failing.iter().chain(only_blocked).map(|name| self.failed_row(name)).collect();
        let implied = match self.rollup.as_deref() {
            None | Some("none") => None,
            Some("failure") if !rows.is_empty() => None,
            Some(word) => Some(CheckState::from(word)),
        };
        rows.extend(implied.map(|state| Check { name: UNNAMED.into(), state, ..Check::default() }));
        rows
    }

    fn failed_row(&self, name: &String) -> Check {
        let billing_note = self.blocked.contains(name).then(|| Annotation {
            level: Some(AnnotationLevel::Failure),
            path: ".github".to_owned(),
            line: None,
            message: "The job was not started because of a billing issue.".to_owned(),
        });
        let link = self.failing_urls.iter().find(|link| link.name == *name);
        Check {
            name: name.clone(),
            state: CheckState::Failure,
            url: link.and_then(|link| link.url.clone()),
            annotations: billing_note.into_iter().collect(),
            ..Check::default()
        }
    }
}
