//! Puts the main checkout on the default branch, and fast-forwards it.

use std::fs;
use std::path::{Path, PathBuf};

use super::inspect::{Contents, Worktree};
use super::report::{Checkout, Keep};
use super::trunk::Trunk;
use drover_exec::{Git, GitError};

#[derive(Debug, Clone, Default)]
pub(super) struct MainCheckout {
    pub(super) worktree: Worktree,
    /// Whether what it has checked out has landed, so that it may be switched away.
    pub(super) has_landed: bool,
    contents: Option<Result<Contents, Keep>>,
    /// Where the local default branch would end up; `None` if it has diverged.
    target: Option<String>,
    /// Untracked files that the remote's default branch has too, byte for byte.
    stragglers: Vec<PathBuf>,
}

pub(super) struct FastForward {
    branch: String,
    target: String,
    stragglers: Vec<PathBuf>,
}

pub(super) fn survey(git: &Git, worktree: &Worktree, trunk: &Trunk) -> MainCheckout {
    let mut main = MainCheckout { worktree: worktree.clone(), ..MainCheckout::default() };
    let Some(remote_tip) = trunk.tip.as_deref().filter(|_| !worktree.is_bare) else { return main };
    main.target = match git.commit(&format!("refs/heads/{}", trunk.branch)) {
        Some(local) if git.is_in(remote_tip, &local) => Some(local),
        Some(local) if !git.is_in(&local, remote_tip) => None,
        _ => Some(remote_tip.to_owned()),
    };
    let contents = Contents::read(git);
    if let (Ok(contents), Some(target)) = (&contents, &main.target)
        && !contents.untracked.is_empty()
    {
        let arriving = ["diff-tree", "-r", "--name-only", "--diff-filter=A", "-z", "HEAD", target];
        let arriving = git.call(&arriving).paths().unwrap_or_default();
        main.stragglers = (arriving.into_iter())
            .filter(|path| contents.untracked.contains(path) && is_identical(git, path, target))
            .collect();
    }
    main.contents = Some(contents);
    main
}

fn is_identical(git: &Git, path: &Path, commit: &str) -> bool {
    let mut there = std::ffi::OsString::from(format!("{commit}:"));
    there.push(path);
    let there = git.call(&["rev-parse", "--verify"]).args([there]).text();
    git.folder().join(path).symlink_metadata().is_ok_and(|file| file.is_file())
        && there.is_ok()
        && there == git.call(&["hash-object", "--no-filters", "--"]).args([path]).text()
}

/// The step to take, or the outcome if there is none.
pub(super) fn decide(main: &MainCheckout, trunk: &Trunk) -> Result<FastForward, Checkout> {
    let held = |detail: String| Err(Checkout::Held { detail });
    let failed = |detail: String| Err(Checkout::Failed { detail });
    let Trunk { remote, branch, .. } = trunk;
    if let Some(error) = &trunk.trouble {
        return failed(format!("cannot read {remote}: {error}"));
    }
    let contents = match &main.contents {
        None => return held("the repository is bare".into()),
        Some(Err(Keep(_, detail))) => return failed(detail.clone()),
        Some(Ok(contents)) => contents,
    };
    if let Some(operation) = contents.operation {
        return held(format!("{operation} is under way"));
    }
    match &main.worktree.branch {
        Some(current) if current == branch => {}
        Some(current) if !main.has_landed => return held(format!("it is on {current}")),
        None if !main.has_landed => return held("its detached head has not landed".into()),
        _ if contents.changed > 0 => {
            return held(format!("it has uncommitted changes, and is not on {branch}"));
        }
        _ => {}
    }
    let Some(target) = main.target.clone() else {
        return failed(format!("{branch} and {remote}/{branch} have diverged; merge or rebase"));
    };
    Ok(FastForward { branch: branch.clone(), target, stragglers: main.stragglers.clone() })
}

impl FastForward {
    pub(super) fn outcome(self) -> Checkout {
        let replaced = self.stragglers.iter().map(|path| path.display().to_string()).collect();
        Checkout::Reconciled { branch: self.branch, commit: self.target, replaced }
    }

    /// Stragglers are moved aside, and put back unless git wrote their twins.
    pub(super) fn apply(mut self, git: &Git, remote: &str) -> Result<Checkout, GitError> {
        let shelf = git.git_folder()?;
        let aside = |place: usize| shelf.join(format!("drover-straggler-{place}"));
        let stragglers = std::mem::take(&mut self.stragglers);
        for path in stragglers {
            if is_identical(git, &path, &self.target)
                && fs::rename(git.folder().join(&path), aside(self.stragglers.len())).is_ok()
            {
                self.stragglers.push(path);
            }
        }
        let moved = self.advance(git, remote);
        for (place, path) in self.stragglers.iter().enumerate() {
            let path = git.folder().join(path);
            // Either way the bytes are on the remote's default branch.
            _ = if path.exists() {
                fs::remove_file(aside(place))
            } else {
                fs::rename(aside(place), path)
            };
        }
        moved?;
        self.target = git.commit("HEAD").unwrap_or(self.target);
        Ok(self.outcome())
    }

    fn advance(&self, git: &Git, remote: &str) -> Result<(), GitError> {
        let name = format!("refs/heads/{}", self.branch);
        if git.call(&["symbolic-ref", "--quiet", "HEAD"]).text().as_ref() != Ok(&name) {
            if git.commit(&name).is_none() {
                git.call(&["update-ref", &name, &self.target, ""]).text()?;
                // A single-branch clone has nothing to track.
                let upstream = format!("--set-upstream-to={remote}/{}", self.branch);
                _ = git.call(&["branch", &upstream, "--", &self.branch]).text();
            }
            git.call(&["switch", "--no-overwrite-ignore", "--no-guess", "--", &self.branch])
                .text()?;
        }
        let only_forward = ["merge", "--ff-only", "--no-overwrite-ignore", "--no-autostash"];
        git.call(&only_forward).args([&self.target]).text().map(drop)
    }
}
