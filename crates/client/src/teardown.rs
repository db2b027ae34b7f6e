//! `pr-teardown`, and the clean-up after a merge.

use std::path::Path;

use drover_facts::PrFacts;
use drover_forge::{MergedPull, Scope};
use drover_gate::{Gate, Lasting};
use drover_locate::RepoClient;
use drover_shepherd::MergeOptions;
use drover_worktree::Git;
use drover_worktree::teardown::{
    self, JustMerged, Merged, Pulls, TeardownReport, TeardownRequest, Unanswered,
};

use crate::client::Client;
use crate::error::Error;

/// Answers a teardown's questions through a repository's gate, or says why there is none.
struct ForgePulls<'a>(Result<Gate<'a>, Unanswered>);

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
        let known = repo.as_ref().ok().cloned();
        let origin = repo.and_then(|repo| self.locator.connect(repo));
        let gate = origin.as_ref().map_err(|error| error.to_string().into());
        let pulls = ForgePulls(gate.and_then(|it| self.gate(it).map_err(Into::into)));
        let report = teardown::run(&Git::new(&self.locator.folder), &request, &pulls)
            .map_err(Error::Teardown)?;
        self.record_teardown(known.as_ref(), None, &report);
        Ok(report)
    }

    /// Cleans up after a pull request that was read as merged, or says what that would do.
    /// `None` outside a clone of its repository.
    pub(crate) fn after_merge(
        &self,
        origin: &RepoClient,
        facts: &PrFacts,
        worktree: Option<&Path>,
        options: &MergeOptions,
    ) -> Option<TeardownReport> {
        self.locator.checkout().ok()??;
        let remote = Some(self.locator.remote_for(&origin.repo)?.to_owned());
        let pulls = ForgePulls(self.gate(origin).map_err(Into::into));
        let pull = Merged {
            number: facts.number.0,
            head: facts.head_sha.as_ref()?.to_string(),
            base: facts.base_ref.clone(),
            base_lasts: pulls.is_final(&facts.base_ref).unwrap_or(false),
            merge_commit: facts.merge_commit_sha.as_ref().map(ToString::to_string),
        };
        let branch = (!facts.is_fork).then(|| facts.head_ref.clone());
        let merged = JustMerged { pull, branch, keep_branch: options.keep_branch };
        let request = TeardownRequest {
            paths: worktree.into_iter().map(Into::into).collect(),
            remote,
            dry_run: options.dry_run,
            ..Default::default()
        };
        let report =
            teardown::after_merge(&Git::new(&self.locator.folder), &request, &merged, &pulls);
        self.record_teardown(Some(&origin.repo), Some(facts.number), &report);
        Some(report)
    }
}

impl ForgePulls<'_> {
    fn gate(&self) -> Result<&Gate<'_>, Unanswered> {
        self.0.as_ref().map_err(|reason| reason.to_string().into())
    }

    fn describe(&self, pull: MergedPull) -> Result<Merged, Unanswered> {
        let base_lasts = self.is_final(&pull.base_ref)?;
        let merge_commit = match base_lasts {
            true => None,
            false => {
                self.gate()?.forge().pull_request(pull.number, Scope::Verdict)?.merge_commit_sha
            }
        };
        Ok(Merged {
            number: pull.number.0,
            head: pull.head.to_string(),
            base: pull.base_ref,
            base_lasts,
            merge_commit: merge_commit.map(|commit| commit.to_string()),
        })
    }

    /// Whether work that was merged into `base` has no further to go: the branch is known to last,
    /// or is no pull request's head.
    fn is_final(&self, base: &str) -> Result<bool, Unanswered> {
        let (gate, forge) = (self.gate()?, self.gate()?.forge());
        Ok(gate.lasts(base).map(Lasting::if_known).transpose()?.is_some()
            || forge.find_by_branch(None, base)?.is_none() && forge.branch(base)?.is_some())
    }
}

impl Pulls for ForgePulls<'_> {
    fn merged(&self, branch: Option<&str>, tip: &str) -> Result<Vec<Merged>, Unanswered> {
        let pulls = self.gate()?.forge().merged_pulls(branch, &tip.into())?;
        pulls.into_iter().map(|pull| self.describe(pull)).collect()
    }

    fn is_open_base(&self, branch: &str) -> Result<bool, Unanswered> {
        Ok(!self.gate()?.forge().open_pulls(Some(branch))?.is_empty())
    }

    fn is_lasting(&self, branch: &str) -> bool {
        self.gate().map_or(true, |gate| gate.lasts(branch).is_some())
    }
}
