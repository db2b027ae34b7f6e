//! Removes the worktrees and branches whose work has landed, and reconciles the main checkout.
//!
//! A survey reads the repository and changes no ref or file. A pure plan then says what goes, and
//! why the rest is held. Each step of the plan checks again just before it deletes. Whatever
//! cannot be read or proved is held.

mod apply;
mod branches;
mod ignored;
mod inspect;
mod landing;
mod nested;
mod plan;
mod processes;
mod pulls;
mod reconcile;
mod report;
mod request;
mod survey;
mod text;
mod trunk;

use std::time::Duration;

use drover_exec::{Git, GitError};
use drover_store::{Locked, StoreError};

pub use pulls::{Merged, Pulls, Unanswered};
pub use report::{Checkout, Held, Kind, Reason, Removed, TeardownReport};
pub use request::{JustMerged, TeardownRequest};

const LOCK_TIMEOUT: Duration = Duration::from_secs(120);

/// Why nothing was torn down.
#[derive(Debug, thiserror::Error)]
pub enum TeardownError {
    /// The repository could not be read.
    #[error(transparent)]
    Git(#[from] GitError),
    /// Another teardown is still running, or the lock cannot be made.
    #[error(transparent)]
    Lock(#[from] StoreError),
}

/// Carries out `request`. With no paths and no sweep, that is only the reconciling.
///
/// The folder that `git` runs in is taken for the caller's, and is never removed.
pub fn run(
    git: &Git,
    request: &TeardownRequest,
    pulls: &dyn Pulls,
) -> Result<TeardownReport, TeardownError> {
    tear_down(git, request, None, pulls)
}

/// Like [`run`], and also removes the local branches that hold `merged`'s work and no more.
///
/// The main checkout leaves no branch but those. Trouble is part of the
/// report, so that it cannot hide the merge.
pub fn after_merge(
    git: &Git,
    request: &TeardownRequest,
    merged: &JustMerged,
    pulls: &dyn Pulls,
) -> TeardownReport {
    tear_down(git, request, Some(merged), pulls).unwrap_or_else(|error| TeardownReport {
        dry_run: request.dry_run,
        checkout: Checkout::Failed { detail: error.to_string() },
        ..TeardownReport::default()
    })
}

fn tear_down(
    git: &Git,
    request: &TeardownRequest,
    merged: Option<&JustMerged>,
    pulls: &dyn Pulls,
) -> Result<TeardownReport, TeardownError> {
    let git = &crate::objects::sparing(git);
    // Two teardowns at once would trip over each other's locks inside git.
    let turn = git.common_folder()?.join("drover-teardown");
    let _lock = (!request.dry_run).then(|| Locked::acquire(turn, LOCK_TIMEOUT)).transpose()?;
    let survey = survey::survey(git, request, merged, pulls)?;
    let plan = plan::plan(&survey, request.force);
    Ok(if request.dry_run { plan.preview(&survey) } else { apply::apply(git, &survey, plan) })
}
