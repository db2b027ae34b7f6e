//! The commits that one side has and the other lacks.

use std::collections::BTreeSet;
use std::hash::Hash;

use drover_facts::{CommitChecks, Sha, Time, build};
use serde::Deserialize;

use super::paging::Row;
use super::{Gitea, wire};
use crate::http::Request;
use crate::{CommitAuthor, ForgeError, PullCommit};

#[derive(Deserialize)]
struct Commit {
    sha: Sha,
    /// The committer's time.
    created: Option<Time>,
    commit: Text,
    author: Option<wire::User>,
    parents: Option<Vec<Parent>>,
    files: Option<Vec<wire::ChangedFile>>,
}

#[derive(Deserialize)]
struct Text {
    message: String,
    author: Signature,
}

#[derive(Deserialize)]
struct Signature {
    name: String,
    email: String,
}

#[derive(Deserialize)]
struct Parent {
    sha: Sha,
}

impl Gitea {
    pub(crate) fn contains(&self, tip: &Sha, commit: &Sha) -> Result<bool, ForgeError> {
        Ok(self.newest_commits(commit, tip, 1)?.is_empty())
    }

    /// How many commits `tip` has that `other` lacks. `/compare` would send every one of them.
    pub(super) fn count_commits(&self, tip: &Sha, other: &Sha) -> Result<Option<u32>, ForgeError> {
        let Some(pair) = wire::known(tip).zip(wire::known(other)) else { return Ok(None) };
        let count = self.counts.get_or_read(pair, || {
            let page =
                self.counted_page::<Commit>(&self.commits(tip, other, false).query("limit", 1))?;
            Ok(page.total.and_then(|total| total.try_into().ok()))
        });
        // An unknown count blocks nothing, so a hiccup must not pass for one.
        count.or_else(|error| if error.is_transient() { Err(error) } else { Ok(None) })
    }

    /// The newest of those commits.
    pub(super) fn newest_commits(
        &self,
        tip: &Sha,
        other: &Sha,
        most: usize,
    ) -> Result<Vec<PullCommit>, ForgeError> {
        let request = self.commits(tip, other, false).query("limit", most);
        Ok(self.counted_page::<Commit>(&request)?.rows.into_iter().map(Into::into).collect())
    }

    /// All of them, oldest first.
    pub(crate) fn commits_between(
        &self,
        tip: &Sha,
        other: &Sha,
    ) -> Result<Vec<PullCommit>, ForgeError> {
        let newest_first = self.list::<Commit>(|| self.commits(tip, other, false)).whole()?;
        Ok(newest_first.into_iter().rev().map(Into::into).collect())
    }

    pub(crate) fn recent_commits(
        &self,
        tip: &Sha,
        count: usize,
    ) -> Result<Vec<CommitChecks>, ForgeError> {
        let commits =
            self.counted_page::<Commit>(&self.history(tip, false).query("limit", count))?;
        let with_checks = |Commit { sha, created, .. }| {
            let checks = self.checks_of(&sha)?;
            Ok(build!(CommitChecks { sha, committed_at: created, checks }))
        };
        commits.rows.into_iter().map(with_checks).collect()
    }

    /// The paths that they touch.
    pub(super) fn touched_paths(
        &self,
        tip: &Sha,
        other: &Sha,
    ) -> Result<BTreeSet<String>, ForgeError> {
        let commits = self.list::<Commit>(|| self.commits(tip, other, true));
        Ok(paths(commits.whole()?.into_iter().flat_map(|commit| commit.files).flatten()))
    }

    fn commits(&self, tip: &Sha, other: &Sha, with_files: bool) -> Request {
        self.history(tip, with_files).query("not", other)
    }

    fn history(&self, tip: &Sha, with_files: bool) -> Request {
        self.get(&["commits"])
            .query("sha", tip)
            .query("files", with_files)
            .query("stat", false)
            .query("verification", false)
    }
}

/// A renamed file touches both of its names.
pub(super) fn paths(files: impl IntoIterator<Item = wire::ChangedFile>) -> BTreeSet<String> {
    let names = files.into_iter().flat_map(|file| [Some(file.filename), file.previous_filename]);
    names.flatten().filter(|name| !name.is_empty()).collect()
}

impl From<Commit> for PullCommit {
    fn from(wire: Commit) -> Self {
        let Signature { name, email } = wire.commit.author;
        Self {
            sha: wire.sha,
            committed_at: wire.created,
            message: wire.commit.message,
            parents: wire.parents.into_iter().flatten().take(2).map(|parent| parent.sha).collect(),
            author: CommitAuthor { name, email, login: wire.author.map(|user| user.login) },
        }
    }
}

impl Row for Commit {
    type Page = Option<Vec<Self>>;

    fn key(&self) -> impl Eq + Hash + use<> {
        self.sha.clone()
    }
}
