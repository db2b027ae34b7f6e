//! The world, as a forge and as a clock.

use std::sync::Mutex;
use std::time::Duration;

use drover_facts::*;
use drover_forge::*;

use crate::world::{Cue, MINUTE, World};

pub(crate) struct Forge(pub(crate) Mutex<World>);

impl Forge {
    fn serve<T: Default>(
        &self,
        request: String,
        answer: impl FnOnce(&mut World) -> Result<T, WriteError>,
    ) -> Result<T, WriteError> {
        let world = &mut *self.0.lock().unwrap();
        assert!(world.requests.len() < 1000, "it never stops asking: {request}");
        let cue = world.script.pop_front_if(|(words, _)| request.starts_with(*words));
        world.requests.push(request);
        match cue.map(|(_, cue)| cue) {
            None => answer(world),
            Some(Cue::First(happen)) => {
                happen(world);
                answer(world)
            }
            Some(Cue::Refuse(refusal)) => Err(refusal),
            Some(Cue::Fail(error)) => Err(error.into()),
            Some(Cue::Ignore) => Ok(T::default()),
            Some(Cue::LoseReply) => {
                answer(world).and(Err(ForgeError::Interrupted("cut off".into()).into()))
            }
        }
    }

    fn read<T: Default>(
        &self,
        request: String,
        answer: impl FnOnce(&mut World) -> T,
    ) -> Result<T, ForgeError> {
        self.serve(request, |world| Ok(answer(world))).map_err(|error| match error {
            WriteError::Forge(error) => error,
            refusal => unreachable!("a read is not refused with: {refusal}"),
        })
    }

    fn pinned(
        &self,
        verb: &str,
        pr: &PrFacts,
        head: &Sha,
        effect: impl FnOnce(&mut World, u32),
    ) -> Result<(), WriteError> {
        self.serve(format!("{verb} {} at {head}", pr.number), |world| {
            if world.pull(pr.number.0).head_sha.as_ref() != Some(head) {
                return Err(WriteError::HeadMoved);
            }
            effect(world, pr.number.0);
            Ok(())
        })
    }
}

impl Clock for Forge {
    fn now(&self) -> Time {
        Time::default() + self.0.lock().unwrap().elapsed
    }

    fn sleep(&self, duration: Duration) {
        let slept = self.read(format!("sleep {duration:?}"), |world| {
            world.elapsed += duration;
            let checks = world.pulls.values_mut().flat_map(|it| it.checks.rows.seen_mut());
            let ending =
                checks.filter(|it| duration >= MINUTE && it.state == CheckState::InProgress);
            ending.for_each(|check| check.state = CheckState::Success);
        });
        slept.unwrap();
    }
}

type Reply<T> = Result<T, ForgeError>;

/// Methods that merging has no use for.
macro_rules! unmodelled {
    ($($name:ident($($type:ty),*) -> $answer:ty;)*) => {$(
        fn $name(&self, $(_: $type),*) -> $answer {
            unreachable!(stringify!($name))
        }
    )*};
}

impl ReadForge for Forge {
    fn pull_request(&self, number: PrNumber, scope: Scope) -> Result<PrFacts, ForgeError> {
        let verb = if scope == Scope::Full { "read" } else { "glance" };
        self.read(format!("{verb} {number}"), |world| world.facts(number))
    }

    fn find_by_branch(&self, _: Option<&str>, name: &str) -> Result<Option<PrNumber>, ForgeError> {
        self.read(format!("find {name}"), |world| {
            world.pulls.values().rfind(|it| it.head_ref == name).map(|it| it.number)
        })
    }

    fn open_pulls(&self, base: Option<&str>) -> Result<Vec<PrSummary>, ForgeError> {
        self.read("list".into(), |world| {
            let open = world.pulls.values().filter(|it| it.state == PrState::Open);
            let into_base = open.filter(|it| base.is_none_or(|base| it.base_ref == base));
            into_base.map(|it| it.number.into()).collect()
        })
    }

    fn read_each(
        &self,
        pulls: &[PrSummary],
        each: &mut dyn FnMut(PrNumber, Result<PrFacts, ForgeError>),
    ) {
        // Any order is allowed, so the least helpful is used.
        for &PrSummary { number, .. } in pulls.iter().rev() {
            each(number, self.read(format!("survey {number}"), |world| world.facts(number)));
        }
    }

    fn branch(&self, name: &str) -> Result<Option<Branch>, ForgeError> {
        self.read(format!("branch {name}"), |world| world.branches.get(name).cloned())
    }

    fn has_native_stacks(&self) -> Result<bool, ForgeError> {
        self.read("stacks".into(), |world| world.has_native_stacks)
    }

    fn file_changes(&self, number: PrNumber) -> Result<Vec<FileChange>, ForgeError> {
        self.read(format!("paths {number}"), |world| {
            vec![FileChange { path: world.paths[&number.0].to_owned(), ..Default::default() }]
        })
    }

    fn queue_removals(&self, pr: &PrFacts) -> Result<Vec<QueueRemoval>, ForgeError> {
        self.read(format!("removals {}", pr.number), |world| {
            world.removals.get(&pr.number.0).cloned().unwrap_or_default()
        })
    }

    unmodelled! {
        head_repository(PrNumber) -> Reply<Option<RepoName>>;
        viewer() -> Reply<Actor>;
        probe(&Targets, &mut ProbeMemory) -> Reply<Vec<ChangeProbe>>;
        change_totals(PrNumber) -> Reply<ChangeTotals>;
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
        recent_checks() -> Reply<Vec<Check>>;
        default_branch() -> Reply<String>;
        merged_pulls(Option<&str>, &Sha) -> Reply<Vec<MergedPull>>;
    }
}

impl WriteForge for Forge {
    fn merge(&self, pr: &PrFacts, head: &Sha, _: MergeMethod) -> Result<(), WriteError> {
        self.pinned("merge", pr, head, |world, number| _ = world.land(number))
    }

    fn enqueue(&self, pr: &PrFacts, head: &Sha) -> Result<(), WriteError> {
        self.pinned("enqueue", pr, head, |world, number| _ = world.enter_queue(number))
    }

    fn update_branch(&self, pr: &PrFacts, head: &Sha) -> Result<(), WriteError> {
        self.pinned("update", pr, head, |world, number| {
            world.push(number, &format!("{head}+")).build(number, "in_progress");
            world.pull(number).behind = Some(0);
        })
    }

    fn retarget(&self, number: PrNumber, base: &str) -> Result<(), WriteError> {
        self.serve(format!("retarget {number} to {base}"), |world| {
            world.base(number.0, base);
            Ok(())
        })
    }

    fn delete_branch(&self, name: &str, tip: &Sha) -> Result<(), WriteError> {
        self.serve(format!("delete {name} at {tip}"), |world| {
            if world.branch(name).tip != *tip {
                return Err(WriteError::HeadMoved);
            }
            world.branches.remove(name);
            Ok(())
        })
    }

    unmodelled! {
        open_pull(&NewPull) -> Reply<PrNumber>;
        post_comment(&PrFacts, &str) -> Reply<Activity>;
        reply(&PrFacts, &Thread, &str) -> Reply<Activity>;
        resolve_threads(&[String]) -> Reply<Vec<Reply<()>>>;
        set_body(&PrFacts, &str) -> Reply<()>;
        edit_comment(&Activity, &str) -> Reply<()>;
        request_review(&PrFacts, &str) -> Reply<()>;
        rerun_failed_jobs(u64) -> Reply<()>;
    }
}
