//! What the forge is asked.

use drover_facts::*;
use drover_forge::*;

use super::Process;
use super::unmodelled::{Reply, UNMODELLED, unmodelled};
use crate::world::{Departure, TRUNK, VIEWER, sha};

impl ReadForge for Process<'_> {
    fn pull_request(&self, number: PrNumber, _: Scope) -> Reply<PrFacts> {
        self.ask("read", |state| state.read(self.runner, number.0))
    }

    fn find_by_branch(&self, _: Option<&str>, branch: &str) -> Reply<Option<PrNumber>> {
        self.ask("find", |state| state.world.on_branch(branch).map(|it| PrNumber(it.number)))
    }

    fn viewer(&self) -> Reply<Actor> {
        self.ask("viewer", |_| Actor::person(VIEWER))
    }

    fn open_pulls(&self, base: Option<&str>) -> Reply<Vec<PrSummary>> {
        self.ask("list", |state| {
            (state.world.pulls.iter())
                .filter(|pull| pull.is_open() && base.is_none_or(|base| base == pull.base()))
                .map(|pull| PrNumber(pull.number).into())
                .collect()
        })
    }

    fn read_each(&self, pulls: &[PrSummary], each: &mut dyn FnMut(PrNumber, Reply<PrFacts>)) {
        pulls.iter().for_each(|it| each(it.number, self.pull_request(it.number, Scope::Full)));
    }

    fn probe(&self, targets: &Targets, _: &mut ProbeMemory) -> Reply<Vec<ChangeProbe>> {
        let Targets::Named(numbers) = targets else { return Err(UNMODELLED) };
        self.ask("probe", |state| {
            let glimpse = |number: &PrNumber| {
                let pull = state.world.pull(number.0);
                ChangeProbe {
                    summary: (*number).into(),
                    digest: pull.version,
                    mergeable: pull.mergeable(),
                    merge_state: state.world.merge_state(pull),
                    ..Default::default()
                }
            };
            numbers.iter().map(glimpse).collect()
        })
    }

    fn change_totals(&self, number: PrNumber) -> Reply<ChangeTotals> {
        self.ask("totals", |state| {
            let pull = state.world.pull(number.0);
            let commits = pull.commits.len() as u64;
            ChangeTotals {
                head: sha(pull.head()),
                base_ref: pull.base(),
                files: 1,
                commits,
                ..Default::default()
            }
        })
    }

    fn file_changes(&self, _: PrNumber) -> Reply<Vec<FileChange>> {
        self.ask("files", |_| {
            vec![FileChange { path: "src/worker.rs".into(), ..Default::default() }]
        })
    }

    fn pull_commits(&self, pr: &PrFacts) -> Reply<Vec<PullCommit>> {
        self.ask("commits", |state| {
            (state.world.pull(pr.number.0).commits.iter())
                .map(|(id, at)| PullCommit {
                    sha: sha(*id),
                    committed_at: Some(*at),
                    ..Default::default()
                })
                .collect()
        })
    }

    fn default_branch(&self) -> Reply<String> {
        self.ask("default branch", |_| TRUNK.to_owned())
    }

    fn branch(&self, name: &str) -> Reply<Option<Branch>> {
        self.ask("branch", |state| {
            state
                .world
                .on_branch(name)?
                .branch
                .map(|tip| Branch { tip: sha(tip), ..Default::default() })
        })
    }

    fn queue_removals(&self, pr: &PrFacts) -> Reply<Vec<QueueRemoval>> {
        self.ask("removals", |state| {
            let pull = state.world.pull(pr.number.0);
            state.oracle.show_departures(self.runner, pull);
            let reasons = pull.departures.iter().map(|departure| match departure {
                Departure::Ejected => "failed_checks",
                Departure::Dequeued => "manual",
            });
            reasons
                .map(|it| QueueRemoval { reason: Some(it.into()), ..Default::default() })
                .collect()
        })
    }

    unmodelled! {
        head_repository(PrNumber) -> Reply<Option<RepoName>>;
        may_write(&str) -> Reply<bool>;
        review_extras(&PrFacts) -> Reply<ReviewExtras>;
        variable(&str) -> Reply<Option<String>>;
        team_members(&str) -> Reply<Vec<String>>;
        file_at(&Sha, &str) -> Reply<Option<Vec<u8>>>;
        job(&Sha, &Check) -> Reply<Option<Job>>;
        jobs(u64) -> Reply<Vec<Job>>;
        job_log(u64) -> Reply<Option<Box<dyn std::io::Read + Send>>>;
        annotations(u64) -> Reply<Vec<Annotation>>;
        branch_runs(&PrFacts) -> Reply<BranchRuns>;
        commit_time(&Sha) -> Reply<Option<Time>>;
        attempts(&Sha) -> Reply<Vec<Attempt>>;
        pull_state(&RepoName, PrNumber) -> Reply<Option<PrState>>;
        checks_of(&Sha) -> Reply<Checks>;
        ci_signs(&PrFacts) -> Reply<CiSigns>;
        commits_between(&Sha, &Sha) -> Reply<Vec<PullCommit>>;
        contains(&Sha, &Sha) -> Reply<bool>;
        recent_commits(&Sha, usize) -> Reply<Vec<CommitChecks>>;
        has_native_stacks() -> Reply<bool>;
        merged_pulls(Option<&str>, &Sha) -> Reply<Vec<MergedPull>>;
    }
}
