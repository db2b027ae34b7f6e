//! What waiting costs.

use std::sync::Mutex;

use drover_facts::*;
use drover_forge::*;
use drover_watch::{Ending, Meter, Poller, WatchOptions};

use crate::scene::{MINUTE, Scene, VirtualClock};

#[test]
fn a_hundred_idle_pull_requests_cost_five_points_a_tick_at_most_and_no_rest_quota() {
    let scene = Scene::new(|pr| _ = pr.typical());
    scene.repo(|repo| (2..=100).for_each(|number| _ = repo.typical_pr(number)));
    let (forge, clock) = (scene.adapter(), VirtualClock::new(&|_| ()));
    let mut poller = Poller::new(&clock, scene.meter.clone());
    poller.add(&forge, Targets::Open);
    let mut tick = || {
        let rest_used = || scene.fake.edit(|world| world.rest_budget.used);
        let (mut reads, rest_before) = (0, rest_used());
        scene.fake.clear_log();
        poller.tick(&mut |update| reads += usize::from(update.facts.is_ok())).unwrap();
        poller.wait(MINUTE * 15, None);
        (reads, scene.fake.points(), rest_used() - rest_before)
    };
    assert_eq!(tick().0, 100);
    assert_eq!(tick(), (0, 4, 0));
    // After half an hour, the oldest readings are renewed a few at a time.
    assert_eq!(tick(), (7, 5, 0));
    scene.pr(|pr| _ = pr.threads[0].unresolve());
    assert!(matches!(tick(), (8, ..=6, 0)));
}

#[test]
fn near_the_last_fifth_of_the_quota_the_next_tick_waits_for_the_reset() {
    let scene = Scene::new(|_| ());
    scene.fake.edit(|world| world.graphql_budget.leave(1002, 1800));
    let outcome = scene.watch(Targets::Open, WatchOptions::default(), 20, &|_| ());
    assert_eq!((outcome.ending, outcome.ticks), (Ending::Ceiling, 1));
}

/// The adapter times a limit by the real clock, so this one stands in front of it.
struct Limited<'a> {
    github: GitHub,
    clock: &'a dyn Clock,
    until: Time,
    refusals: Mutex<u32>,
}

type Reply<T> = Result<T, ForgeError>;

/// Methods that polling has no use for.
macro_rules! unmodelled {
    ($($name:ident($($type:ty),*) -> $answer:ty;)*) => {$(
        fn $name(&self, $(_: $type),*) -> $answer {
            unreachable!(stringify!($name))
        }
    )*};
}

impl ReadForge for Limited<'_> {
    fn probe(
        &self,
        all: &Targets,
        memory: &mut ProbeMemory,
    ) -> Result<Vec<ChangeProbe>, ForgeError> {
        if self.clock.now() < self.until {
            *self.refusals.lock().unwrap() += 1;
            return Err(ForgeError::RateLimited(self.until));
        }
        self.github.probe(all, memory)
    }

    fn list_open(&self, base: Option<&str>, each: &mut dyn FnMut(Vec<PrSummary>)) -> Reply<()> {
        self.github.list_open(base, each)
    }

    fn read_pages(
        &self,
        pages: drover_forge::PrPages<'_>,
        each: &mut dyn FnMut(PrNumber, Reply<PrFacts>),
    ) {
        self.github.read_pages(pages, each);
    }

    unmodelled! {
        pull_request(PrNumber, Scope) -> Reply<PrFacts>;
        find_by_branch(Option<&str>, &str) -> Reply<Option<PrNumber>>;
        head_repository(PrNumber) -> Reply<Option<RepoName>>;
        viewer() -> Reply<Actor>;
        change_totals(PrNumber) -> Reply<ChangeTotals>;
        file_changes(PrNumber) -> Reply<Vec<FileChange>>;
        may_write(&str) -> Reply<bool>;
        review_extras(&PrFacts) -> Reply<ReviewExtras>;
        variable(&str) -> Reply<Option<String>>;
        team_members(&str) -> Reply<Vec<String>>;
        pull_commits(&PrFacts) -> Reply<Vec<PullCommit>>;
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
        default_branch() -> Reply<String>;
        branch(&str) -> Reply<Option<Branch>>;
        has_native_stacks() -> Reply<bool>;
        merged_pulls(Option<&str>, &Sha) -> Reply<Vec<MergedPull>>;
        queue_removals(&PrFacts) -> Reply<Vec<QueueRemoval>>;
    }
}

#[test]
fn a_rate_limit_is_slept_through_in_one_go() {
    let (scene, clock) = (Scene::new(|_| ()), VirtualClock::new(&|_| ()));
    let (github, until) = (scene.adapter(), clock.now() + MINUTE * 50);
    let forge = Limited { github, clock: &clock, until, refusals: Mutex::new(0) };
    let mut poller = Poller::new(&clock, Meter::default());
    poller.add(&forge, Targets::Open);
    let mut read = Vec::new();
    poller.tick(&mut |update| read.push(update.number)).unwrap();
    assert_eq!(poller.fault(), Some(&ForgeError::RateLimited(until)));
    assert!(poller.wait(MINUTE, None));
    poller.tick(&mut |update| read.push(update.number)).unwrap();
    assert_eq!((clock.now(), read, poller.fault()), (until, vec![PrNumber(1)], None));
    assert_eq!(*forge.refusals.lock().unwrap(), 1);
}

#[test]
fn the_pause_grows_as_the_reserve_nears_and_lasts_until_the_reset_at_it() {
    for (remaining, cost, seconds) in
        [(5000, 4, 0), (2600, 4, 0), (1396, 4, 18), (1004, 4, 900), (1003, 4, 1800), (0, 0, 0)]
    {
        let (clock, meter) = (VirtualClock::new(&|_| ()), Meter::default());
        let (started, cost) = (clock.now(), Some(cost));
        let resets_at = started + MINUTE * 30;
        let quota = Some(Quota { limit: 5000, remaining, resets_at, cost, ..Default::default() });
        meter.observe(&Exchange { request: String::new(), status: None, elapsed: MINUTE, quota });
        Poller::<dyn Forge>::new(&clock, meter).wait(std::time::Duration::ZERO, None);
        assert_eq!(clock.since(started).as_secs(), seconds, "{remaining} left");
    }
}
