//! The default branch, as the remote has it.

use drover_exec::{Git, GitError};

use super::inspect::Remote;

/// The default branch.
#[derive(Debug, Clone, Default)]
pub(super) struct Trunk {
    pub(super) remote: String,
    pub(super) branch: String,
    /// Its commit on the remote, or as last fetched.
    pub(super) tip: Option<String>,
    /// Why the remote could not be read.
    pub(super) trouble: Option<Unreadable>,
}

#[derive(Debug, Clone, thiserror::Error)]
pub(super) enum Unreadable {
    #[error(transparent)]
    Git(#[from] GitError),
    #[error("it has no branch {0}")]
    NoBranch(String),
}

pub(super) fn read(git: &Git, name: &str, remote: &Result<Remote, GitError>) -> Trunk {
    let prefix = format!("refs/remotes/{name}/");
    let last_fetched = |branch: &str| git.commit(&format!("{prefix}{branch}"));
    let remembered = || {
        let target = git.call(&["symbolic-ref", &format!("{prefix}HEAD")]).text().ok()?;
        target.strip_prefix(&prefix).map(str::to_owned)
    };
    let branch = (remote.as_ref().ok().and_then(|remote| remote.default_branch.clone()))
        .or_else(remembered)
        .or_else(|| last_fetched("master").map(|_| "master".into()))
        .unwrap_or_else(|| "main".into());
    let live = remote.as_ref().map_err(|error| Unreadable::Git(error.clone())).and_then(|remote| {
        let tip = remote.tips.get(&branch);
        let tip = tip.ok_or_else(|| Unreadable::NoBranch(branch.clone()))?;
        if git.commit(tip).is_none() {
            git.fetch_objects(name, &format!("refs/heads/{branch}"))?;
        }
        Ok(tip.clone())
    });
    let tip = live.clone().ok().or_else(|| last_fetched(&branch));
    Trunk { remote: name.to_owned(), branch, tip, trouble: live.err() }
}
