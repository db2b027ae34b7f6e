//! Carries out a plan. Each step looks again first, since the survey may be seconds old.

use std::fs;
use std::path::PathBuf;

use super::inspect::{self, Contents};
use super::nested::Extras;
use super::plan::{self, TeardownPlan, WorktreeRemoval};
use super::processes::working_in;
use super::report::{Checkout, Keep, Reason, Removed, TeardownReport};
use super::survey::Survey;
use crate::objects::as_drover;
use drover_exec::{Git, GitError};

const PATHS_PER_CALL: usize = 500;

pub(super) fn apply(git: &Git, survey: &Survey, plan: TeardownPlan) -> TeardownReport {
    let git = &git.at(&survey.main.worktree.path);
    let remote = &survey.trunk.remote;
    let mut report = TeardownReport {
        held: plan.held,
        stashes: survey.stashes,
        notes: survey.notes.clone(),
        ..TeardownReport::default()
    };
    for mut removal in plan.worktrees {
        let outcome = remove_worktree(git, &mut removal);
        report.record(removal.entry, outcome);
    }
    let prune = ["fetch", "--prune", "--no-prune-tags", "--no-recurse-submodules", "--", remote];
    if survey.trunk.trouble.is_none()
        && let Err(error) = git.with_tokens().call(&prune).text()
    {
        report.notes.push(format!("cannot fetch {remote}: {error}"));
    }
    report.checkout = match plan.checkout.map(|step| step.apply(git, remote)) {
        Ok(Ok(outcome)) | Err(outcome) => outcome,
        Ok(Err(error)) => Checkout::Failed { detail: error.to_string() },
    };
    for branch in plan.branches {
        let outcome = remove_branch(git, &branch);
        report.record(branch, outcome);
    }
    report
}

impl TeardownReport {
    fn record(&mut self, entry: Removed, outcome: Result<(), Keep>) {
        match outcome {
            Ok(()) => self.removed.push(entry),
            Err(keep) => self.held.push(keep.on(entry.kind, entry.name)),
        }
    }
}

fn refused(error: GitError) -> Keep {
    Keep::new(Reason::Refused, error)
}

fn remove_worktree(git: &Git, removal: &mut WorktreeRemoval) -> Result<(), Keep> {
    let WorktreeRemoval { worktree, is_forced, entry } = removal;
    let listed = inspect::worktrees(git)?;
    let mut within = listed.iter().filter(|other| other.path.starts_with(&worktree.path));
    if within.next() != Some(worktree) || within.next().is_some() {
        return Err(Keep::new(Reason::Refused, "it changed during the teardown; run it again"));
    }
    let inside = git.at(&worktree.path);
    let extras = Extras::read(git, worktree, &listed)?;
    working_in(&worktree.path).map_or(Ok(()), Err)?;
    let unsaved = Contents::read(&inside)?.reason_to_keep();
    let unsaved = unsaved.or_else(|| extras.reason_to_keep(&worktree.path));
    let remove = git.call(&["-c", "status.showUntrackedFiles=normal", "worktree", "remove"]);
    let remove = match unsaved {
        Some(keep) if !*is_forced => return Err(keep),
        // One `--force` gets past submodules, and not past a lock.
        None if !*is_forced => remove.args(extras.has_submodules.then_some("--force")),
        unsaved => {
            if unsaved.is_some() {
                entry.commit = snapshot(&inside, &extras.irreplaceable)?;
            }
            remove.args(["--force", "--force"])
        }
    };
    remove.args(["--"]).args([&worktree.path]).text().map_err(refused)?;
    Ok(())
}

/// Commits the files as they are, on no branch, so that even a forced removal can be undone.
fn snapshot(git: &Git, ignored: &[PathBuf]) -> Result<String, GitError> {
    let index = git.git_folder()?.join("drover-snapshot-index");
    let staged = |arguments: &[&str]| git.call(arguments).env("GIT_INDEX_FILE", &index);
    let add = |paths| staged(&["update-index", "--add", "--"]).args(paths).text().map(drop);
    let tree = (staged(&["read-tree", "HEAD"]).text())
        .and_then(|_| staged(&["add", "--all", "--sparse"]).text())
        .and_then(|_| ignored.chunks(PATHS_PER_CALL).try_for_each(add))
        .and_then(|()| staged(&["write-tree"]).text());
    _ = fs::remove_file(&index);
    as_drover(git).call(&["commit-tree", "-p", "HEAD", "-m", "Uncommitted work", &tree?]).text()
}

fn remove_branch(git: &Git, Removed { name, commit, .. }: &Removed) -> Result<(), Keep> {
    let worktrees = inspect::worktrees(git)?;
    if let Some(user) = worktrees.iter().find(|it| it.branch.as_ref() == Some(name)) {
        return Err(plan::checked_out(user));
    }
    // Given the old value, git deletes only a branch that is still there.
    git.call(&["update-ref", "--no-deref", "-d", &format!("refs/heads/{name}"), commit])
        .text()
        .map_err(refused)?;
    // A branch that tracks nothing has no section.
    _ = git.call(&["config", "--local", "--remove-section", &format!("branch.{name}")]).text();
    Ok(())
}
