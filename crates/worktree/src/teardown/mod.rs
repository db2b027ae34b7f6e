//! Removes the worktrees and branches whose work has landed, and reconciles the main checkout.
//!
//! A survey reads the repository and changes no ref or file. A pure plan then says what goes, and
//! why the rest is held. Each step of the plan checks again just before it deletes. Whatever
//! cannot be read or proved is held.

mod apply;
mod inspect;
mod landing;
mod nested;
mod plan;
mod reconcile;
mod report;
mod survey;
mod text;

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use report::{Checkout, Held, Kind, Reason, Removed, Report};

use crate::{Git, GitError};

const LOCK_TIMEOUT: Duration = Duration::from_secs(120);

/// The two questions that only a forge can answer. An error is its reason, and holds the work.
pub trait Pulls {
    /// The merged pull requests that came from `branch`, or that may hold the commit `tip`.
    fn merged(&self, branch: Option<&str>, tip: &str) -> Result<Vec<Merged>, String>;

    /// Whether an open pull request merges into `branch`.
    fn is_open_base(&self, branch: &str) -> Result<bool, String>;
}

/// A merged pull request.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Merged {
    /// Its number.
    pub number: u32,
    /// The full id of the head that was merged.
    pub head: String,
    /// The branch that it was merged into.
    pub base: String,
    /// Whether that branch is a lasting one, and not the head of another pull request.
    /// The default branch always is.
    pub base_lasts: bool,
    /// The commit that merged it. Where the base does not last, this has to land in its turn.
    pub merge_commit: Option<String>,
}

/// What to tear down.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// Worktrees to remove, relative to the folder that [`Git`] runs in.
    pub paths: Vec<PathBuf>,
    /// Whether to remove `paths` even if they hold work that has not landed.
    pub force: bool,
    /// Whether to look at every other worktree and branch too.
    pub sweep: bool,
    /// Whether to give the plan and change nothing.
    pub dry_run: bool,
    /// The remote that work lands on; `origin` if none is given.
    pub remote: Option<String>,
}

/// A pull request that has just been read as merged.
#[derive(Debug, Clone, Default)]
pub struct JustMerged {
    /// Where it landed.
    pub pull: Merged,
    /// Its branch, unless that is in a fork, where the same name means another branch.
    pub branch: Option<String>,
    /// Whether to leave its local branches alone, as for a branch that lasts.
    pub keep_branch: bool,
}

/// Carries out `request`. With no paths and no sweep, that is only the reconciling.
///
/// The folder that `git` runs in is taken for the caller's, and is never removed.
pub fn run(git: &Git, request: &Request, pulls: &dyn Pulls) -> Result<Report, GitError> {
    tear_down(git, request, None, pulls)
}

/// Like [`run`], and also removes the local branches that hold `merged`'s work and no more.
///
/// The main checkout is left alone if it is on a branch with other work. Trouble is part of the
/// report, so that it cannot hide the merge.
pub fn after_merge(git: &Git, request: &Request, merged: &JustMerged, pulls: &dyn Pulls) -> Report {
    tear_down(git, request, Some(merged), pulls).unwrap_or_else(|error| Report {
        dry_run: request.dry_run,
        checkout: Checkout::Failed { detail: error.to_string() },
        ..Report::default()
    })
}

fn tear_down(
    git: &Git,
    request: &Request,
    merged: Option<&JustMerged>,
    pulls: &dyn Pulls,
) -> Result<Report, GitError> {
    let _lock = if request.dry_run { None } else { Some(lock(git)?) };
    let survey = survey::survey(git, request, merged, pulls)?;
    let plan = plan::plan(&survey, request.force);
    Ok(if request.dry_run { plan.preview(&survey) } else { apply::apply(git, &survey, plan) })
}

/// Two teardowns at once would trip over each other's locks inside git.
fn lock(git: &Git) -> Result<File, GitError> {
    let path = inspect::common_folder(git)?.join("drover-teardown.lock");
    let failed = |error| GitError(format!("cannot lock {}: {error}", path.display()));
    let file = File::create(&path).map_err(failed)?;
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(failed(error)),
            Err(TryLockError::WouldBlock) if started.elapsed() > LOCK_TIMEOUT => {
                return Err(GitError("another teardown is still running; try again".into()));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(50)),
        }
    }
}
