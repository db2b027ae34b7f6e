//! The forge's readings of pull requests, and the requests that no simulated program makes.

use std::io::Read;

use drover_facts::{Actor, Annotation, BranchRuns, Check, PrFacts, PrNumber, Sha, Time};
use drover_forge::{
    Attempt, ChangeProbe, ChangeTotals, FileChange, ForgeError, Job, NewPull, OpenPulls, PrSummary,
    Probe, ProbeMemory, ReadChanges, ReadCi, ReadFleet, ReadPulls, RepoName, Scope, Targets,
    WriteCi,
};

use super::Process;
use crate::world::{VIEWER, sha};

pub(super) type Reply<T> = Result<T, ForgeError>;

pub(super) fn unmodelled<T>() -> Reply<T> {
    Err(ForgeError::Unsupported("do that in the simulation"))
}

impl drover_forge::sealed::Sealed for Process<'_> {}

impl ReadPulls for Process<'_> {
    fn pull_request(&self, number: PrNumber, _: Scope) -> Reply<PrFacts> {
        self.ask("read", |state| state.read(self.runner, number.0))
    }

    fn find_by_branch(&self, _: Option<&str>, branch: &str) -> Reply<Option<PrNumber>> {
        self.ask("find", |state| state.world.on_branch(branch).map(|it| PrNumber(it.number)))
    }

    fn viewer(&self) -> Reply<Actor> {
        self.ask("viewer", |_| Actor::person(VIEWER))
    }
}

impl ReadFleet for Process<'_> {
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
}

impl Probe for Process<'_> {
    fn probe(&self, targets: &Targets, _: &mut ProbeMemory) -> Reply<Vec<ChangeProbe>> {
        let Targets::Named(numbers) = targets else { return unmodelled() };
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
}

impl ReadChanges for Process<'_> {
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

    fn may_write(&self, _: &str) -> Reply<bool> {
        unmodelled()
    }
}

impl OpenPulls for Process<'_> {
    fn open_pull(&self, _: &NewPull) -> Reply<PrNumber> {
        unmodelled()
    }

    fn head_repository(&self, _: PrNumber) -> Reply<Option<RepoName>> {
        unmodelled()
    }
}

impl ReadCi for Process<'_> {
    fn job(&self, _: &Sha, _: &Check) -> Reply<Option<Job>> {
        unmodelled()
    }

    fn jobs(&self, _: u64) -> Reply<Vec<Job>> {
        unmodelled()
    }

    fn job_log(&self, _: u64) -> Reply<Option<Box<dyn Read + Send>>> {
        unmodelled()
    }

    fn annotations(&self, _: u64) -> Reply<Vec<Annotation>> {
        unmodelled()
    }

    fn branch_runs(&self, _: &PrFacts) -> Reply<BranchRuns> {
        unmodelled()
    }

    fn commit_time(&self, _: &Sha) -> Reply<Option<Time>> {
        unmodelled()
    }
}

impl WriteCi for Process<'_> {
    fn attempts(&self, _: &Sha) -> Reply<Vec<Attempt>> {
        unmodelled()
    }

    fn rerun_failed_jobs(&self, _: u64) -> Reply<()> {
        unmodelled()
    }
}
