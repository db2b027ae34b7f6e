//! Whether the working tree can be shipped, and which of its changes are meant.

use std::path::{Path, PathBuf};

use super::error::ShipError;
use super::request::ShipRequest;
use drover_exec::{Git, GitError};

const EVERYTHING: &str = ":/";
const OPERATIONS: [(&str, &str); 5] = [
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
];

struct Entry {
    path: String,
    is_staged: bool,
    is_dirty: bool,
}

/// Gives the commit that is checked out, if another can be made on top of it.
pub(super) fn check_state(git: &Git) -> Result<String, ShipError> {
    let folder = git.git_folder()?;
    if let Some((_, name)) = OPERATIONS.iter().find(|(file, _)| folder.join(file).exists()) {
        return Err(ShipError::MidOperation(name));
    }
    if !git.call(&["ls-files", "--unmerged", "--", EVERYTHING]).text()?.is_empty() {
        return Err(ShipError::Conflicts);
    }
    if !crate::objects::knows_the_user(git) {
        return Err(ShipError::NoIdentity);
    }
    git.commit("HEAD").ok_or(ShipError::NoCommit)
}

/// The files to commit, and the paths to stage for that. Any other change is a refusal.
pub(super) fn choose(
    git: &Git,
    request: &ShipRequest,
) -> Result<(Vec<String>, Vec<PathBuf>), ShipError> {
    let everything = request.all.then(|| PathBuf::from(EVERYTHING));
    let (mut named, mut to_stage) = (Vec::new(), Vec::new());
    for path in request.paths.iter().chain(&everything) {
        let entries = status(git, path)?;
        // A path that an earlier run committed is no mistake.
        let history = git.call(&["rev-list", "--max-count=1", "HEAD", "--"]).args([path]);
        if entries.is_empty() && Some(path) != everything.as_ref() && history.text()?.is_empty() {
            return Err(ShipError::NoSuchPath(path.clone()));
        }
        to_stage.extend(entries.iter().any(|entry| entry.is_dirty).then(|| path.clone()));
        named.extend(entries.into_iter().map(|entry| entry.path));
    }
    named.sort_unstable();
    let entries = status(git, Path::new(EVERYTHING))?;
    let is_meant = |entry: &Entry| {
        named.binary_search(&entry.path).is_ok() || (entry.is_staged && !entry.is_dirty)
    };
    let (meant, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_meant);
    if !others.is_empty() {
        return Err(ShipError::UnnamedChanges(others.into_iter().map(|it| it.path).collect()));
    }
    Ok((meant.into_iter().map(|entry| entry.path).collect(), to_stage))
}

fn status(git: &Git, path: &Path) -> Result<Vec<Entry>, GitError> {
    let status = ["status", "--porcelain", "--no-renames", "--untracked-files=all", "-z", "--"];
    let entry = |line: &String| {
        Some(Entry {
            path: line.get(3..)?.to_owned(),
            is_staged: !line.starts_with([' ', '?']),
            is_dirty: line.get(1..2)? != " ",
        })
    };
    Ok(git.call(&status).args([path]).names()?.iter().filter_map(entry).collect())
}

/// The tip of a remote's branch, with its commits brought in.
pub(super) fn fetch_tip(
    git: &Git,
    remote: &str,
    branch: &str,
) -> Result<Option<String>, ShipError> {
    let failed = |error| ShipError::Failed("read the remote", error);
    let name = format!("refs/heads/{branch}");
    let [tip] = git.remote_tips(remote, [&name]).map_err(failed)?;
    if tip.as_ref().is_some_and(|tip| git.commit(tip).is_none()) {
        git.fetch_objects(remote, &name).map_err(failed)?;
    }
    Ok(tip)
}
