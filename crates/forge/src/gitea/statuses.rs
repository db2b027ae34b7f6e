//! Commit statuses, which are Gitea's only kind of check.

use std::hash::Hash;

use drover_facts::{Check, CheckKind, CheckState, Checks, Section, Sha, Time, build};
use serde::Deserialize;

use super::paging::Row;
use super::{Gitea, wire};
use crate::ForgeError;

/// How many other pull requests are searched for a status.
const RECENT_PULLS: usize = 5;
const WORKFLOW_FOLDERS: [&str; 3] = [".forgejo/workflows", ".gitea/workflows", ".github/workflows"];

/// Its own `state` and `total_count` are left out, because they cover one page only.
#[derive(Deserialize)]
struct Combined {
    statuses: Option<Vec<Status>>,
}

#[derive(Deserialize)]
struct Status {
    context: String,
    status: String,
    description: Option<String>,
    target_url: Option<String>,
    created_at: Option<Time>,
}

#[derive(Deserialize)]
struct FolderEntry {
    path: String,
    #[serde(rename = "type")]
    kind: String,
}

impl Gitea {
    /// The latest status of each context.
    pub(super) fn checks(&self, commit: &Sha) -> Checks {
        let listing = self.list::<Status>(|| self.get(&["commits", commit.as_str(), "status"]));
        let rows: Vec<_> = listing.rows.into_iter().map(|status| self.check(status)).collect();
        let mut rows = Section::from(rows);
        listing.failure.inspect(|failure| failure.mark(&mut rows));
        build!(Checks { commit: wire::known(commit), rows })
    }

    /// Whether a workflow is set to run on pull requests, or a recent one got a status.
    pub(super) fn runs_ci(&self, pull: &wire::Pull) -> Result<bool, ForgeError> {
        if pull.base.repo.has_actions && self.has_pull_workflow(&pull.head.sha)? {
            return Ok(true);
        }
        // A branch that was just updated has no statuses yet, but its earlier commits have.
        for commit in self.newest_commits(&pull.head.sha, &pull.base.sha)? {
            if commit != pull.head.sha && self.has_status(&commit)? {
                return Ok(true);
            }
        }
        for other in self.recent_pulls()? {
            if other.number != pull.number && self.has_status(&other.head.sha)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn recent_pulls(&self) -> Result<Vec<wire::Pull>, ForgeError> {
        let recent = self.get(&["pulls"]).query("state", "all").query("limit", RECENT_PULLS + 1);
        Ok(self.counted_page::<wire::Pull>(&recent)?.rows)
    }

    fn has_status(&self, commit: &Sha) -> Result<bool, ForgeError> {
        let request = self.get(&["commits", commit.as_str(), "status"]).query("limit", 1);
        let combined = self.http.fetch::<Combined>(&request)?;
        Ok(combined.and_then(|combined| combined.statuses).is_some_and(|rows| !rows.is_empty()))
    }

    fn has_pull_workflow(&self, commit: &Sha) -> Result<bool, ForgeError> {
        for folder in WORKFLOW_FOLDERS {
            let Some(mut entries) = self.entries_of(folder, commit)? else { continue };
            while let Some(FolderEntry { path, kind }) = entries.pop() {
                // Unlike GitHub, Gitea looks in subfolders too.
                if kind == "dir" {
                    entries.extend(self.entries_of(&path, commit)?.into_iter().flatten());
                    continue;
                }
                let is_workflow = path.ends_with(".yml") || path.ends_with(".yaml");
                let bytes = if is_workflow { self.file(commit, &path)? } else { None };
                if String::from_utf8_lossy(&bytes.unwrap_or_default()).contains("pull_request") {
                    return Ok(true);
                }
            }
            // Actions uses only the first folder that exists, and Gitea ignores Forgejo's.
            if folder != WORKFLOW_FOLDERS[0] {
                break;
            }
        }
        Ok(false)
    }

    fn entries_of(
        &self,
        folder: &str,
        commit: &Sha,
    ) -> Result<Option<Vec<FolderEntry>>, ForgeError> {
        self.http.fetch(&self.get(&["contents", folder]).query("ref", commit))
    }

    fn check(&self, status: Status) -> Check {
        let state = state(&status.status);
        // Actions links to its jobs by path alone.
        let link = status.target_url.filter(|link| !link.is_empty());
        let url = link.and_then(|link| self.http.connection().api_url.join(&link).ok());
        build!(Check {
            name: status.context,
            kind: CheckKind::Status,
            url: url.map(String::from),
            description: status.description.filter(|text| !text.is_empty()),
            started_at: status.created_at,
            completed_at: status.created_at.filter(|_| state != CheckState::Pending),
            state,
        })
    }
}

fn state(word: &str) -> CheckState {
    match word {
        "pending" => CheckState::Pending,
        "success" => CheckState::Success,
        "warning" => CheckState::Neutral,
        "skipped" => CheckState::Skipped,
        "failure" => CheckState::Failure,
        "error" => CheckState::Error,
        // Gitea stores any word. The quotes keep `SUCCESS` from passing when facts are replayed.
        other => CheckState::Other(format!("'{other}'")),
    }
}

impl From<Combined> for Option<Vec<Status>> {
    fn from(combined: Combined) -> Self {
        combined.statuses
    }
}

impl Row for Status {
    type Page = Combined;

    fn key(&self) -> impl Eq + Hash + use<> {
        self.context.clone()
    }
}
