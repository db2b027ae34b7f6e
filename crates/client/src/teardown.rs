//! `pr-teardown`, and the clean-up after a merge.

use std::cell::OnceCell;
use std::path::Path;

use drover_facts::PrFacts;
use drover_forge::{Forge, ForgeError, MergedPull, Scope};
use drover_locate::RepoClient;
use drover_worktree::Git;
use drover_worktree::teardown::{
    self, JustMerged, Merged, Pulls, TeardownReport, TeardownRequest, Unanswered,
};

use crate::client::Client;
use crate::error::Error;

/// Answers a teardown's questions.
struct ForgePulls<'a> {
    /// The forge, or why there is none to ask.
    forge: Result<&'a dyn Forge, String>,
    default_branch: OnceCell<Result<String, ForgeError>>,
}

impl Client {
    /// Removes what has landed. With no forge to ask, git can still prove some things, and the rest
    /// is kept.
    pub fn teardown(
        &self,
        repo: Option<&str>,
        mut request: TeardownRequest,
    ) -> Result<TeardownReport, Error> {
        let repo = match self.locator.repo(repo) {
            Err(error) if error.is_usage() => return Err(error.into()),
            repo => repo,
        };
        let mirror = repo.as_ref().ok().and_then(|repo| self.locator.remote_for(repo));
        request.remote = request.remote.or(mirror.map(str::to_owned));
        let origin = repo.and_then(|repo| self.locator.connect(repo));
        let pulls =
            ForgePulls::new(origin.as_ref().map(|it| &*it.forge).map_err(ToString::to_string));
        teardown::run(&Git::new(&self.locator.folder), &request, &pulls).map_err(Error::Teardown)
    }

    /// Cleans up after a pull request that was read as merged. `None` outside a clone of its repository.
    pub(crate) fn after_merge(
        &self,
        origin: &RepoClient,
        facts: &PrFacts,
        worktree: Option<&Path>,
        keep_branch: bool,
    ) -> Option<TeardownReport> {
        self.locator.checkout().ok()??;
        let remote = Some(self.locator.remote_for(&origin.repo)?.to_owned());
        let pulls = ForgePulls::new(Ok(&*origin.forge));
        let pull = Merged {
            number: facts.number.0,
            head: facts.head_sha.as_ref()?.to_string(),
            base: facts.base_ref.clone(),
            base_lasts: pulls.lasts(&*origin.forge, &facts.base_ref).unwrap_or(false),
            merge_commit: facts.merge_commit_sha.as_ref().map(ToString::to_string),
        };
        let branch = (!facts.is_fork).then(|| facts.head_ref.clone());
        let is_protected = |name: &String| {
            origin.forge.branch(name).is_ok_and(|it| it.is_some_and(|it| it.protected))
        };
        let keep_branch = keep_branch || branch.as_ref().is_some_and(is_protected);
        let merged = JustMerged { pull, branch, keep_branch };
        let request = TeardownRequest {
            paths: worktree.into_iter().map(Into::into).collect(),
            remote,
            ..Default::default()
        };
        Some(teardown::after_merge(&Git::new(&self.locator.folder), &request, &merged, &pulls))
    }
}

impl<'a> ForgePulls<'a> {
    fn new(forge: Result<&'a dyn Forge, String>) -> Self {
        Self { forge, default_branch: OnceCell::new() }
    }

    fn describe(&self, forge: &dyn Forge, pull: MergedPull) -> Result<Merged, ForgeError> {
        let base_lasts = self.lasts(forge, &pull.base_ref)?;
        let merge_commit = match base_lasts {
            true => None,
            false => forge.pull_request(pull.number, Scope::Verdict)?.merge_commit_sha,
        };
        Ok(Merged {
            number: pull.number.0,
            head: pull.head.to_string(),
            base: pull.base_ref,
            base_lasts,
            merge_commit: merge_commit.map(|commit| commit.to_string()),
        })
    }

    /// Whether a branch is the default, or exists and is protected or no pull request's head.
    fn lasts(&self, forge: &dyn Forge, name: &str) -> Result<bool, ForgeError> {
        if self.default_branch.get_or_init(|| forge.default_branch()).clone()? == name {
            return Ok(true);
        }
        let Some(branch) = forge.branch(name)? else { return Ok(false) };
        Ok(branch.protected || forge.find_by_branch(None, name)?.is_none())
    }
}

impl Pulls for ForgePulls<'_> {
    fn merged(&self, branch: Option<&str>, tip: &str) -> Result<Vec<Merged>, Unanswered> {
        let forge = self.forge.clone()?;
        (forge.merged_pulls(branch, &tip.into()))
            .and_then(|pulls| pulls.into_iter().map(|pull| self.describe(forge, pull)).collect())
            .map_err(Into::into)
    }

    fn is_lasting(&self, branch: &str) -> bool {
        let read = self.forge.as_ref().ok().and_then(|forge| forge.branch(branch).ok());
        read.is_none_or(|found| found.is_some_and(|it| it.protected))
    }

    fn is_open_base(&self, branch: &str) -> Result<bool, Unanswered> {
        let open = self.forge.clone()?.open_pulls(Some(branch));
        open.map(|pulls| !pulls.is_empty()).map_err(Into::into)
    }
}
