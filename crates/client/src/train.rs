//! `pr-train`.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use drover_classify::health::HealthVerdict;
use drover_facts::{PrFacts, PrNumber, Sha};
use drover_journal::Entry;
use drover_locate::{Pull, RepoClient};
use drover_respond::Responder;
use drover_shepherd::{Landing, Shepherd, Status};
use drover_store::{Locked, StoreError};
use drover_train::{BatchReport, Member, RemoteGit, Train, TrainOptions, TrainReport};
use drover_worktree::objects::sparing;
use drover_worktree::{Git, Scratch};
use schemars::JsonSchema;
use serde::Serialize;

use crate::client::Client;
use crate::error::Error;
use crate::health::HealthOptions;
use crate::merge::{MergeReport, MergeRequest, by_repository};
use crate::news::News;

/// Long enough for a run that was just killed to let go.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

/// Where each pull request stands, and the batches that got it there.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct TrainAnswer {
    /// In the order given, a repository at a time.
    pub prs: Vec<MergeReport>,
    /// Those that this call built, or saw the result of. Each is one run of CI.
    pub batches: Vec<BatchReport>,
}

impl Client {
    /// Lands pull requests in batches, and cleans up after them.
    pub fn train(&self, pulls: Vec<Pull>, request: &MergeRequest) -> Result<TrainAnswer, Error> {
        let (started, mut answer) = (Instant::now(), TrainAnswer::default());
        for (origin, numbers) in by_repository(pulls) {
            let approved = request.heads.as_deref().map(members);
            let options = TrainOptions {
                approved: approved.as_deref(),
                watch: request.watch.saturating_sub(started.elapsed()),
                interval: request.interval,
                are_named: !request.is_unnamed,
                ..TrainOptions::default()
            };
            let reports = self.with_shepherd(&origin, request, |lane| {
                let report = self.run_train(&origin, lane, &numbers, options)?;
                answer.batches.extend(report.batches);
                report.misuse.map_or(Ok(report.landings), |error| Err(error.into()))
            })?;
            answer.prs.extend(reports);
        }
        Ok(answer)
    }

    /// Removes the batches that have no open member left. [`Self::train`] does so too, in the
    /// repositories of the pull requests that it is given.
    pub fn sweep_train(&self, repo: Option<&str>, request: &MergeRequest) -> Result<(), Error> {
        let origin = self.locator.repo_client(repo)?;
        self.with_shepherd(&origin, request, |lane| {
            Ok(self.run_train(&origin, lane, &[], TrainOptions::default())?.landings)
        })?;
        Ok(())
    }

    /// One run of a train that judges and merges as `lane` does.
    pub(crate) fn run_train(
        &self,
        origin: &RepoClient,
        lane: &Shepherd<'_>,
        numbers: &[PrNumber],
        options: TrainOptions<'_>,
    ) -> Result<TrainReport, Error> {
        let (gate, dry_run) = (lane.gate(), lane.options().dry_run);
        // A clone takes its own lease up again, so its processes must be kept apart here.
        let lock =
            |folder: std::path::PathBuf| Locked::acquire(folder.join("train"), LOCK_PATIENCE);
        let folders = if dry_run { Vec::new() } else { self.lock_folders(&origin.repo, "lanes")? };
        let _locks = match folders.into_iter().map(lock).collect::<Result<Vec<_>, _>>() {
            Err(StoreError::Busy(_)) => {
                let busy = |number: &PrNumber| {
                    Landing::unread(
                        *number,
                        Status::Waiting,
                        "another train is running on this machine",
                    )
                };
                return Ok(TrainReport {
                    landings: numbers.iter().map(busy).collect(),
                    ..TrainReport::default()
                });
            }
            locks => locks?,
        };
        let (here, scratch) = (sparing(&Git::new(&self.locator.folder)), OnceCell::new());
        // A clone may have no credentials of its own, as in a job of CI.
        let may_push = |remote: &&str| {
            let push = here.with_tokens().call(&["push", "--dry-run", "--no-verify", "--"]);
            push.args([*remote, ":refs/drover/none"]).text().is_ok()
        };
        let remote = self.locator.checkout()?.and_then(|_| self.locator.remote_for(&origin.repo));
        let (git, remote) = match remote.filter(may_push) {
            Some(remote) => (&here, remote),
            None => {
                let made = self.scratch(origin)?;
                (scratch.get_or_init(|| made).git(), Scratch::REMOTE)
            }
        };
        let holder =
            format!("pr-train on {}", rustix::system::uname().nodename().to_string_lossy());
        let git = RemoteGit::new(git, remote, &holder, gate.clock());
        let responder = match dry_run {
            true => Responder::new(gate.forge(), gate.clock(), ""),
            false => self.responder(origin, None)?,
        };
        let progress = |news: &str| {
            if !dry_run {
                self.record(
                    &origin.repo,
                    Entry { detail: format!("train: {news}"), ..Entry::default() },
                );
            }
            (self.listener)(News::Step(None, news));
        };
        let options =
            TrainOptions { outage: &|facts| self.outage(facts), progress: &progress, ..options };
        Ok(Train::new(lane, &git, &responder, options).run(numbers))
    }

    /// Only the platform's own word counts, since a guess would pause a train for a real failure.
    fn outage(&self, facts: &PrFacts) -> Option<String> {
        let health = self
            .health(&HealthOptions { pr: Some(facts.url.clone()), ..Default::default() })
            .ok()?;
        (health.verdict == HealthVerdict::DegradedAttributed).then_some(health.status_page_detail)
    }
}

pub(crate) fn members(heads: &[(PrNumber, Sha)]) -> Vec<Member> {
    heads.iter().map(|(number, head)| Member { number: *number, head: head.clone() }).collect()
}
