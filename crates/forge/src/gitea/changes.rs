//! The size of a change, and an account's permission.

use std::collections::HashMap;
use std::hash::Hash;

use drover_facts::{PrNumber, Sha};
use serde::Deserialize;

use super::diff::added_by_path;
use super::paging::Row;
use super::{Gitea, wire};
use crate::changes::{WireFile, WirePermission};
use crate::{ChangeTotals, FileChange, ForgeError};

/// The answer to asking for the teams of a repository that a person owns.
const HAS_NO_TEAMS: u16 = 405;

#[derive(Deserialize)]
struct Totals {
    base: wire::Base,
    merge_base: Sha,
    changed_files: u64,
    additions: u64,
    deletions: u64,
}

#[derive(Deserialize)]
struct Reference {
    #[serde(rename = "ref")]
    name: String,
    object: Object,
}

#[derive(Deserialize)]
struct Object {
    sha: Sha,
}

impl Gitea {
    pub(crate) fn change_totals(&self, number: PrNumber) -> Result<ChangeTotals, ForgeError> {
        let totals: Totals = self.read(&self.get(&["pulls", &number.to_string()]))?;
        // The files are those of this ref, which trails `head.sha` after a push.
        let name = format!("refs/pull/{number}/head");
        let found: Vec<Reference> = self.read(&self.get(&["git", &name]))?;
        let head = found.into_iter().find(|found| found.name == name);
        let head = head.ok_or_else(|| ForgeError::Malformed(format!("no {name}")))?.object.sha;
        let commits = self.count_commits(&head, &totals.base.sha)?;
        let uncounted = || ForgeError::Interrupted("the commits were not counted".to_owned());
        Ok(ChangeTotals {
            head,
            base_ref: totals.base.branch,
            base_commit: totals.merge_base,
            files: totals.changed_files,
            lines: totals.additions.saturating_add(totals.deletions),
            commits: commits.ok_or_else(uncounted)?.into(),
        })
    }

    pub(crate) fn file_changes(&self, number: PrNumber) -> Result<Vec<FileChange>, ForgeError> {
        let files = self.list::<WireFile>(|| self.get(&["pulls", &number.to_string(), "files"]));
        let files = files.whole()?.into_iter().map(FileChange::from);
        let mut added = match self.http.send(&self.get(&["pulls", &format!("{number}.diff")])) {
            // A diff that is too large to send leaves the names and counts good.
            Err(ForgeError::Overloaded(_)) => HashMap::new(),
            reply => added_by_path(&String::from_utf8_lossy(&reply?.success()?.body)),
        };
        Ok(files
            .map(|file| FileChange { added: added.remove(&file.path).or(file.added), ..file })
            .collect())
    }

    pub(crate) fn may_write(&self, login: &str) -> Result<bool, ForgeError> {
        let refusal = match self.http.fetch(&self.get(&["collaborators", login, "permission"])) {
            Err(refusal @ ForgeError::Forbidden(_)) => refusal,
            other => return Ok(other?.is_some_and(WirePermission::may_write)),
        };
        // Only an admin is shown another's permission. Whoever may write may be assigned, but in
        // an organisation so may a team that only reads.
        let assignable: Option<Vec<wire::User>> = self.read(&self.get(&["assignees"]))?;
        if !assignable.iter().flatten().any(|user| user.login.eq_ignore_ascii_case(login)) {
            return Ok(false);
        }
        match self.http.send(&self.get(&["teams"]))?.status {
            HAS_NO_TEAMS => Ok(true),
            _ => Err(refusal),
        }
    }
}

impl Row for WireFile {
    type Page = Option<Vec<Self>>;

    fn key(&self) -> impl Eq + Hash + use<> {
        self.filename.clone()
    }
}
