//! States of a pull request on the fake GitHub, which every gate must judge alike.

mod not_ready;
mod ready;

use drover_fake_github::{Conclusion, Pr, TokenKind, ago};

pub(crate) use self::not_ready::NOT_READY;
pub(crate) use self::ready::READY;
use crate::stage::{PR, Stage};

const DAY: i64 = 24 * 60 * 60;

/// One situation, and what `pr-ready` says of it.
pub(crate) struct State {
    pub(crate) name: &'static str,
    /// Brings it about on [`Stage::green`].
    pub(crate) arrange: fn(&Stage),
    /// A blocker that must be present; empty where it is ready.
    pub(crate) code: &'static str,
    /// The exit code of `pr-ready`.
    pub(crate) exit: i32,
}

impl State {
    pub(crate) fn stage(&self) -> Stage {
        let stage = Stage::green();
        (self.arrange)(&stage);
        stage
    }

    /// Whether it is read with no pause and few pages.
    pub(crate) fn is_quick(&self) -> bool {
        !self.name.contains("unknown") && !self.name.contains("page")
    }
}

/// Commits `sdlc.yaml` to `main`, without leaving anything behind it.
pub(crate) fn policy(stage: &Stage, yaml: &str) {
    stage.repo(|repo| _ = repo.file("main", "sdlc.yaml", yaml));
}

pub(crate) fn fine_grained(stage: &Stage) {
    stage.github.edit(|world| world.viewer().kind = TokenKind::FineGrained);
}

/// Puts [`PR`] on top of pull request 37, whose branch is `lower`.
pub(crate) fn stack_on_37(stage: &Stage) {
    stage.repo(|repo| {
        repo.pulls.remove(&PR);
        repo.branches.remove("feature");
        repo.open_pr(37, "lower").check("build", Conclusion::Success);
        repo.open_pr_onto(PR, "feature", "lower").check("build", Conclusion::Success);
    });
}

/// Reports a job on the tip of `main`.
pub(crate) fn on_main(stage: &Stage, job: &str, conclusion: Conclusion) {
    stage.repo(|repo| _ = repo.new_run("main", "CI").check(job, conclusion));
}

/// Leaves [`PR`] with no checks, in a repository whose other pull request has had CI.
pub(crate) fn untested(stage: &Stage) {
    stage.repo(|repo| {
        repo.open_pr(37, "other-work").check("build", Conclusion::Success);
        repo.pr(PR).push();
    });
}

/// Opens [`PR`] afresh, in a repository that has never run a workflow.
pub(crate) fn without_actions(stage: &Stage) {
    stage.github.edit(|world| world.repos.clear());
    stage.repo(|repo| _ = repo.open_pr(PR, "feature"));
}

/// Adds that many passing jobs.
pub(crate) fn add_jobs(pr: &mut Pr<'_>, count: usize) {
    (0..count).for_each(|job| _ = pr.check(&format!("job-{job}"), Conclusion::Success));
}

fn days_ago(days: i64) -> drover_fake_github::Time {
    ago(days * DAY)
}
