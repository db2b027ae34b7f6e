//! The commits that one side has and the other lacks.

use std::collections::BTreeSet;
use std::hash::Hash;

use drover_facts::Sha;
use serde::Deserialize;

use super::paging::Row;
use super::{Gitea, wire};
use crate::ForgeError;
use crate::http::Request;

#[derive(Deserialize)]
struct Commit {
    sha: Sha,
    files: Option<Vec<wire::ChangedFile>>,
}

impl Gitea {
    /// How many commits `tip` has that `other` lacks. `/compare` would send every one of them.
    pub(super) fn count_commits(&self, tip: &Sha, other: &Sha) -> Option<u32> {
        let (tip, other) = (wire::known(tip)?, wire::known(other)?);
        let request = self.commits(&tip, &other).query("files", false).query("limit", 1);
        self.counted_page::<Commit>(&request).ok()?.total?.try_into().ok()
    }

    /// The newest few of those commits.
    pub(super) fn newest_commits(&self, tip: &Sha, other: &Sha) -> Result<Vec<Sha>, ForgeError> {
        let request = self.commits(tip, other).query("files", false).query("limit", 5);
        Ok(self.counted_page::<Commit>(&request)?.rows.into_iter().map(|it| it.sha).collect())
    }

    /// The paths that those commits touch.
    pub(super) fn touched_paths(
        &self,
        tip: &Sha,
        other: &Sha,
    ) -> Result<BTreeSet<String>, ForgeError> {
        let commits = self.list::<Commit>(|| self.commits(tip, other).query("files", true));
        Ok(paths(commits.whole()?.into_iter().flat_map(|commit| commit.files).flatten()))
    }

    fn commits(&self, tip: &Sha, other: &Sha) -> Request {
        self.get(&["commits"])
            .query("sha", tip)
            .query("not", other)
            .query("stat", false)
            .query("verification", false)
    }
}

/// A renamed file touches both of its names.
pub(super) fn paths(files: impl IntoIterator<Item = wire::ChangedFile>) -> BTreeSet<String> {
    let names = files.into_iter().flat_map(|file| [Some(file.filename), file.previous_filename]);
    names.flatten().filter(|name| !name.is_empty()).collect()
}

impl Row for Commit {
    type Page = Option<Vec<Self>>;

    fn key(&self) -> impl Eq + Hash + use<> {
        self.sha.clone()
    }
}
