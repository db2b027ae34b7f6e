//! The size of a change, and an account's permission.

use drover_facts::{PrNumber, Sha};
use serde::Deserialize;
use serde_json::json;

use super::GitHub;
use super::graphql::Call;
use crate::changes::{WireFile, WirePermission};
use crate::{ChangeTotals, FileChange, ForgeError};

const TOTALS: &str = "query ChangeTotals($owner: String!, $name: String!, $number: Int!) {
    rateLimit { cost }
    repository(owner: $owner, name: $name) {
        pullRequest(number: $number) {
            headRefOid baseRefName baseRefOid changedFiles additions deletions
            commits { totalCount }
        }
    }
}";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Totals {
    head_ref_oid: Sha,
    base_ref_name: String,
    base_ref_oid: Sha,
    changed_files: u64,
    additions: u64,
    deletions: u64,
    commits: Count,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Count {
    total_count: u64,
}

impl GitHub {
    pub(crate) fn change_totals(&self, number: PrNumber) -> Result<ChangeTotals, ForgeError> {
        let call = Call::read("ChangeTotals", TOTALS, json!({ "number": number }));
        let totals: Totals = self.graphql(&call)?.whole("/repository/pullRequest")?;
        Ok(ChangeTotals {
            head: totals.head_ref_oid,
            base_ref: totals.base_ref_name,
            base_commit: totals.base_ref_oid,
            files: totals.changed_files,
            lines: totals.additions.saturating_add(totals.deletions),
            commits: totals.commits.total_count,
        })
    }

    pub(crate) fn file_changes(&self, number: PrNumber) -> Result<Vec<FileChange>, ForgeError> {
        // Only REST gives a renamed file's former name.
        let request = || self.get(&["pulls", &number.to_string(), "files"]);
        let files = self.bare_list::<WireFile>("list 3,000 files or more", request)?;
        let files =
            files.ok_or_else(|| ForgeError::NoPullRequest(self.repo.to_string(), number))?;
        Ok(files.into_iter().map(FileChange::from).collect())
    }

    pub(crate) fn may_write(&self, login: &str) -> Result<bool, ForgeError> {
        let request = self.get(&["collaborators", login, "permission"]);
        Ok(self.http.fetch(&request)?.is_some_and(WirePermission::may_write))
    }
}
