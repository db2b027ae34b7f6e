//! What usually reports on a repository's pull requests.

use drover_facts::{CiSigns, PrFacts, Sha, build};
use serde::Deserialize;

use super::{Gitea, wire};
use crate::ForgeError;

/// How many other pull requests are searched for a status.
const RECENT_PULLS: usize = 5;

const WORKFLOW_FOLDERS: [&str; 3] = [".forgejo/workflows", ".gitea/workflows", ".github/workflows"];

#[derive(Deserialize)]
struct FolderEntry {
    path: String,
    #[serde(rename = "type")]
    kind: String,
}

impl Gitea {
    pub(crate) fn ci_signs(&self, pr: &PrFacts) -> Result<CiSigns, ForgeError> {
        let mut commits: Vec<Sha> =
            self.recent_pulls()?.into_iter().map(|it| it.head.sha).collect();
        let mut has_pull_workflows = false;
        if let (Some(head), Some(base)) = (&pr.head_sha, &pr.base_sha) {
            // A branch that was just updated has no statuses yet, but its earlier commits have.
            commits.extend(
                self.newest_commits(head, base, RECENT_PULLS)?.into_iter().map(|it| it.sha),
            );
            // A pull request that removes the workflows must not remove the expectation.
            has_pull_workflows = self.repository()?.has_actions
                && (self.has_pull_workflow(head)? || self.has_pull_workflow(base)?);
        }
        commits.sort();
        commits.dedup();
        let sample = commits.iter().filter_map(wire::known).map(|commit| {
            match self.statuses(&commit).whole() {
                // The head of an old pull request may have been pruned.
                Err(ForgeError::Rejected(_)) => Ok(Vec::new()),
                statuses => statuses,
            }
        });
        let mut recent = sample.collect::<Result<Vec<_>, _>>()?;
        recent.retain(|rows| !rows.is_empty());
        Ok(build!(CiSigns { recent, has_pull_workflows }))
    }

    pub(super) fn recent_pulls(&self) -> Result<Vec<wire::Pull>, ForgeError> {
        let recent = self.get(&["pulls"]).query("state", "all").query("limit", RECENT_PULLS + 1);
        Ok(self.counted_page::<wire::Pull>(&recent)?.rows)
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
}
