//! Carries out a plan. Each step looks again first, since the survey may be seconds old.

use std::fs;

use super::inspect::{self, Contents};
use super::nested::Extras;
use super::plan::{self, TeardownPlan, WorktreeRemoval};
use super::report::{Checkout, Keep, Reason, Removed, TeardownReport};
use super::survey::Survey;
use drover_exec::{Git, GitError};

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
        && let Err(error) = git.call(&prune).text()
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
    let remove = git.call(&["-c", "status.showUntrackedFiles=normal", "worktree", "remove"]);
    let remove = match Contents::read(&inside)?.reason_to_keep() {
        Some(keep) if !*is_forced => return Err(keep),
        // One `--force` gets past submodules, and not past a lock.
        None if !*is_forced => remove.args(extras.has_submodules.then_some("--force")),
        unsaved => {
            if unsaved.is_some() {
                entry.commit = snapshot(&inside)?;
            }
            remove.args(["--force", "--force"])
        }
    };
    remove.args(["--"]).args([&worktree.path]).text().map_err(refused)?;
    Ok(())
}

/// Commits the files as they are, on no branch, so that even a forced removal can be undone.
fn snapshot(git: &Git) -> Result<String, GitError> {
    let index = git.git_folder()?.join("drover-snapshot-index");
    let staged = |arguments: &[&str]| git.call(arguments).env("GIT_INDEX_FILE", &index).text();
    let tree = staged(&["read-tree", "HEAD"])
        .and_then(|_| staged(&["add", "--all", "--sparse"]))
        .and_then(|_| staged(&["write-tree"]));
    _ = fs::remove_file(&index);
    let identity = ["-c", "user.name=pr-teardown", "-c", "user.email=pr-teardown@localhost"];
    let commit = ["commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", "Uncommitted work", &tree?];
    git.call(&identity).args(commit).text()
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
