//! `pr-merge`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use drover_facts::{PrNumber, Sha};
use drover_locate::{Pull, RepoClient, Selection};
use drover_shepherd::{Landing, Lanes, MergeOptions, Shepherd, Status};
use drover_worktree::teardown::TeardownReport;
use schemars::JsonSchema;
use serde::Serialize;

use crate::client::Client;
use crate::error::Error;
use crate::herald::Herald;
use crate::restack::Restacker;

/// How to merge. The default takes one step, by the base's policy.
#[derive(Debug, Clone)]
pub struct MergeRequest {
    /// What to expect, and what to leave.
    pub options: MergeOptions,
    /// A worktree to remove after the merge, if all its work has landed.
    pub worktree: Option<PathBuf>,
    /// Whether the pull requests were chosen without being named, so that an open request for a
    /// review holds one.
    pub is_unnamed: bool,
    /// For a train: the only heads that may land. None then goes by itself, which could move it.
    pub heads: Option<Vec<(PrNumber, Sha)>>,
    /// For how long to keep stepping.
    pub watch: Duration,
    /// The pause between steps.
    pub interval: Duration,
}

impl Default for MergeRequest {
    fn default() -> Self {
        let (watch, interval) = (Duration::ZERO, Duration::from_mins(1));
        Self {
            options: MergeOptions::default(),
            worktree: None,
            is_unnamed: false,
            heads: None,
            watch,
            interval,
        }
    }
}

/// Where each pull request stands after the step.
#[derive(Debug, Serialize, JsonSchema)]
pub struct MergeAnswer {
    /// In the order given, a repository at a time.
    pub prs: Vec<MergeReport>,
}

/// Where one pull request stands, and what was cleaned up locally.
#[derive(Debug, Serialize, JsonSchema)]
pub struct MergeReport {
    /// Its repository, as `owner/name`.
    pub repository: String,
    /// Where it stands.
    #[serde(flatten)]
    pub landing: Landing,
    /// What was removed here, in a clone of that repository.
    pub teardown: Option<TeardownReport>,
}

impl Client {
    /// The pull requests that a job that writes is to work on, and whether they went unnamed.
    pub fn choose(&self, selection: &Selection, dry_run: bool) -> Result<(Vec<Pull>, bool), Error> {
        selection.choose(&self.locator).map_err(Error::from).inspect_err(|error| {
            // Nothing is left in a folder that leads to no repository.
            if let Ok(repo) = self.locator.repo(selection.repos.first().map(String::as_str))
                && selection.is_of_a_fleet()
            {
                self.refusal(Some(&repo), None, dry_run)(error);
            }
        })
    }

    /// Advances pull requests towards merged, and cleans up after those that get there.
    pub fn merge(&self, pulls: Vec<Pull>, request: &MergeRequest) -> Result<MergeAnswer, Error> {
        let (started, mut prs) = (Instant::now(), Vec::new());
        for (origin, numbers) in by_repository(pulls) {
            let time_left = request.watch.saturating_sub(started.elapsed());
            let land =
                |shepherd: &Shepherd<'_>| Ok(shepherd.watch(&numbers, time_left, request.interval));
            prs.extend(self.with_shepherd(&origin, request, land)?);
        }
        Ok(MergeAnswer { prs })
    }

    pub(crate) fn lanes(&self, origin: &RepoClient, dry_run: bool) -> Result<Lanes, Error> {
        match dry_run {
            true => Ok(Lanes::default()),
            false => self.lock_folders(&origin.repo, "lanes").map(Lanes::in_folders),
        }
    }

    /// Lets `land` use a repository's shepherd, and cleans up after what it has merged.
    pub(crate) fn with_shepherd(
        &self,
        origin: &RepoClient,
        request: &MergeRequest,
        land: impl FnOnce(&Shepherd<'_>) -> Result<Vec<Landing>, Error>,
    ) -> Result<Vec<MergeReport>, Error> {
        let gate = self.gate(origin)?.varied(|options| options.is_unnamed = request.is_unnamed);
        let lanes = self.lanes(origin, request.options.dry_run)?;
        let git = Restacker { client: self, origin };
        let dry_run = request.options.dry_run;
        let is_urgent = match (request.worktree.is_some(), request.watch.is_zero()) {
            // What became of the worktree belongs in its line.
            (true, _) => |_| false,
            (_, true) => |status| status == Status::Merged,
            _ => |status: Status| {
                !status.may_move() || matches!(status, Status::Updated | Status::Enqueued)
            },
        };
        let herald = Herald::new(self, &origin.repo, dry_run, is_urgent);
        let hear = |landing: &Landing| herald.hear(landing);
        let mut shepherd = Shepherd::new(&gate, lanes, request.options.clone())
            .with_git(&git)
            .with_listener(&hear);
        // It makes the folder for state, which a dry run must not.
        let responder = (!dry_run).then(|| self.responder(origin, None)).transpose()?;
        if let Some(responder) = &responder {
            shepherd = shepherd.with_responder(responder);
        }
        let landings =
            land(&shepherd).inspect_err(self.refusal(Some(&origin.repo), None, dry_run))?;
        if landings.iter().all(|it| it.status == Status::Error) {
            gate.misuse()?;
        }
        let reports = landings.into_iter().map(|it| self.clean_up(origin, it, request));
        Ok(reports.inspect(|report| herald.conclude(&report.landing)).collect())
    }

    fn clean_up(
        &self,
        origin: &RepoClient,
        mut landing: Landing,
        request: &MergeRequest,
    ) -> MergeReport {
        // Only a dry run ends with one that is ready.
        let is_merged = matches!(landing.status, Status::Merged | Status::Ready);
        let (worktree, name) = (request.worktree.as_deref(), &origin.repo.name);
        let merged = landing.facts.as_ref().filter(|_| is_merged);
        let teardown =
            merged.and_then(|facts| self.after_merge(origin, facts, worktree, &request.options));
        if let (true, None, Some(path)) = (is_merged, &teardown, worktree) {
            let reason = format!("run pr-teardown on it from a clone of {name}");
            landing.notes.push(format!("kept the worktree {}: {reason}", path.display()));
        }
        MergeReport { repository: name.to_string(), landing, teardown }
    }
}

/// In the order in which each repository first appears.
pub(crate) fn by_repository(mut pulls: Vec<Pull>) -> Vec<(RepoClient, Vec<PrNumber>)> {
    let mut groups = Vec::new();
    while let Some(origin) = pulls.first().map(|pull| pull.origin.clone()) {
        let numbers =
            pulls.extract_if(.., |it| it.origin.repo == origin.repo).map(|it| it.number).collect();
        groups.push((origin, numbers));
    }
    groups
}
