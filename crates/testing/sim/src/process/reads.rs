//! What the forge is asked.

use drover_facts::*;
use drover_forge::*;

use super::steps::Process;
use super::teardown::merged_pulls;
use super::unmodelled::{Reply, UNMODELLED, unmodelled};
use crate::sabotage::Sabotage;
use crate::world::{Departure, TRUNK, VIEWER, commit_of, sha};

impl ReadForge for Process {
    fn pull_request(&self, number: PrNumber, _: Scope) -> Reply<PrFacts> {
        self.ask("read", |state| state.read(self.runner, number.0))
    }

    fn find_by_branch(&self, _: Option<&str>, branch: &str) -> Reply<Option<PrNumber>> {
        self.ask("find", |state| state.world.on_branch(branch).map(|it| PrNumber(it.number)))
    }

    fn viewer(&self) -> Reply<Actor> {
        self.ask("viewer", |_| Actor::person(VIEWER))
    }

    fn list_open(&self, base: Option<&str>, each: &mut dyn FnMut(Vec<PrSummary>)) -> Reply<()> {
        let pulls = self.ask("list", |state| {
            (state.world.pulls.iter())
                .filter(|pull| pull.is_open() && base.is_none_or(|base| base == pull.base()))
                .map(|pull| PrNumber(pull.number).into())
                .collect()
        });
        pulls.map(each)
    }

    fn read_pages(
        &self,
        pages: drover_forge::PrPages<'_>,
        each: &mut dyn FnMut(PrNumber, Reply<PrFacts>),
    ) {
        pages.flatten().for_each(|it| each(it.number, self.pull_request(it.number, Scope::Full)));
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
                    parents: state.world.graph[*id].parents.iter().copied().map(sha).collect(),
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
            let (world, is_default) = (&state.world, name == TRUNK);
            let tip = if is_default { world.trunk_tip() } else { world.on_branch(name)?.branch? };
            Some(Branch { tip: sha(tip), is_default, ..Default::default() })
        })
    }

    fn queue_removals(&self, pr: &PrFacts) -> Reply<Vec<QueueRemoval>> {
        self.ask("removals", |state| {
            let pull = state.world.pull(pr.number.0);
            state.oracle.show_departures(self.runner, pull);
            let because = |it: &str| QueueRemoval { reason: Some(it.into()), ..Default::default() };
            let removal = |departure: &Departure| match *departure {
                Departure::Ejected => because("failed_checks"),
                Departure::Dequeued => because("manual"),
                Departure::Withdrawn(from, to) => QueueRemoval {
                    actor: Some(Actor::person(VIEWER)),
                    enqueued_at: Some(from),
                    at: Some(to),
                    ..because("manual")
                },
            };
            pull.departures.iter().map(removal).collect()
        })
    }

    fn checks_of(&self, commit: &Sha) -> Reply<Checks> {
        self.ask("checks of a commit", |state| {
            let (world, commit) = (&state.world, commit_of(commit));
            state.oracle.show_base(self.runner, world, commit);
            world.commit_checks(commit).checks
        })
    }

    fn recent_commits(&self, tip: &Sha, count: usize) -> Reply<Vec<CommitChecks>> {
        self.ask("recent commits", |state| {
            state.oracle.show_base(self.runner, &state.world, commit_of(tip));
            let earlier = state.world.history(commit_of(tip)).into_iter().take(count);
            earlier.map(|commit| state.world.commit_checks(commit)).collect()
        })
    }

    fn file_at(&self, _: &Sha, _: &str) -> Reply<Option<Vec<u8>>> {
        Ok(None)
    }

    fn ci_signs(&self, _: &PrFacts) -> Reply<CiSigns> {
        self.ask("signs of CI", |state| {
            let has_pull_workflows = state.world.sabotage != Some(Sabotage::DenyCi);
            build!(CiSigns { has_pull_workflows })
        })
    }

    fn contains(&self, tip: &Sha, commit: &Sha) -> Reply<bool> {
        self.ask("contains", |state| state.world.graph.contains(commit_of(tip), commit_of(commit)))
    }

    fn merged_pulls(&self, branch: Option<&str>, commit: &Sha) -> Reply<Vec<MergedPull>> {
        self.ask("merged pulls", |state| {
            let pulls = merged_pulls(&state.world, branch, commit_of(commit));
            let found = pulls.map(|it| (PrNumber(it.number), sha(it.head()), it.base()));
            found.map(|(number, head, base_ref)| MergedPull { number, head, base_ref }).collect()
        })
    }

    unmodelled! {
        head_repository(PrNumber) -> Reply<Option<RepoName>>;
        may_write(&str) -> Reply<bool>;
        review_extras(&PrFacts) -> Reply<ReviewExtras>;
        variable(&str) -> Reply<Option<String>>;
        team_members(&str) -> Reply<Vec<String>>;
        job(&Sha, &Check) -> Reply<Option<Job>>;
        jobs(u64) -> Reply<Vec<Job>>;
        job_log(u64) -> Reply<Option<Box<dyn std::io::Read + Send>>>;
        annotations(u64) -> Reply<Vec<Annotation>>;
        branch_runs(&PrFacts) -> Reply<BranchRuns>;
        commit_time(&Sha) -> Reply<Option<Time>>;
        attempts(&Sha) -> Reply<Vec<Attempt>>;
        pull_state(&RepoName, PrNumber) -> Reply<Option<PrState>>;
        commits_between(&Sha, &Sha) -> Reply<Vec<PullCommit>>;
        has_native_stacks() -> Reply<bool>;
    }
}
