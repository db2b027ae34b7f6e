//! Takes work from the working tree to a pushed branch.
//!
//! [`Plan::new`] only reads, and refuses whatever it can foresee. [`Plan::apply`] writes. A run
//! that is cut short leaves a state from which the next plan carries on.

mod naming;
mod tree;

use std::path::PathBuf;

use crate::{Git, GitError};

/// What to ship, and where.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// Files and folders to commit, besides what is staged.
    pub paths: Vec<PathBuf>,
    /// Whether to commit every change.
    pub all: bool,
    /// The commit's message.
    pub message: Option<String>,
    /// The branch to ship on; by default the current one, or one named after the work.
    pub branch: Option<String>,
    /// The repository's default branch, which is never shipped on.
    pub default_branch: String,
    /// The branch to merge into.
    pub base: String,
    /// The remote that holds the base.
    pub base_remote: String,
    /// The remote to push to.
    pub push_remote: String,
}

/// The writes that are still to be made.
#[derive(Debug, Clone)]
pub struct Plan {
    /// The branch that carries the work.
    pub branch: String,
    /// Whether that branch must be cut first.
    pub cuts_branch: bool,
    /// The base, if its local branch holds the work and goes back to what the remote has.
    pub rewinds: Option<String>,
    /// The files to commit.
    pub files: Vec<String>,
    /// Whether the remote lacks any of the work.
    pub pushes: bool,
    /// The commit that is checked out.
    pub head: String,
    /// The messages of the work's commits, oldest first, with the one to be made.
    pub messages: Vec<String>,
    fork_point: String,
    to_stage: Vec<PathBuf>,
    remote: String,
}

/// Why the work was not shipped.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ShipError {
    /// Something must be put right first. Nothing was changed.
    #[error("{0}")]
    Refused(String),
    /// A step failed. The steps before it stand.
    #[error("cannot {0}: {1}; put that right and run this again")]
    Failed(&'static str, GitError),
}

impl From<GitError> for ShipError {
    fn from(error: GitError) -> Self {
        Self::Failed("read the checkout", error)
    }
}

fn refuse<T>(reason: impl Into<String>) -> Result<T, ShipError> {
    Err(ShipError::Refused(reason.into()))
}

impl Plan {
    /// Works out the writes. It may fetch commits, and changes no file or ref.
    pub fn new(git: &Git, request: &Request) -> Result<Self, ShipError> {
        let Request { base, base_remote, push_remote, .. } = request;
        let head = tree::check_state(git)?;
        let (files, to_stage) = tree::choose(git, request)?;
        let Some(base_tip) = fetch_tip(git, base_remote, base)? else {
            return refuse(format!("{base_remote} has no branch {base}; push it, or pass --base"));
        };
        let Ok(fork_point) = git.call(&["merge-base", &base_tip, &head]).text() else {
            let cure = "if the clone is shallow, run git fetch --unshallow";
            return refuse(format!("this branch shares no history with {base}; {cure}"));
        };
        let log = ["log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%B"];
        let mut messages = git.call(&log).args([&format!("{base_tip}..{head}"), "--"]).names()?;
        if !files.is_empty() {
            let Some(message) = request.message.clone().filter(|it| !it.trim().is_empty()) else {
                return refuse("there are changes to commit; say what they are with --message");
            };
            messages.push(message);
        }

        let current = git.call(&["branch", "--show-current"]).text()?;
        let branch = naming::choose(git, request, &current, messages.first())?;
        let cuts_branch = branch != current;
        let pushed = fetch_tip(git, push_remote, &branch)?;
        let pushes = !files.is_empty() || !pushed.as_ref().is_some_and(|it| git.is_in(&head, it));
        if pushes && pushed.is_some_and(|pushed| !git.is_in(&pushed, &head)) {
            let cure = format!("run git pull --no-rebase {push_remote} {branch} first");
            return refuse(format!("{push_remote} has commits on {branch} that you lack; {cure}"));
        }
        let rewinds = (current == *base && fork_point != head).then_some(current);
        let remote = push_remote.clone();
        Ok(Self {
            branch,
            cuts_branch,
            rewinds,
            files,
            pushes,
            head,
            messages,
            fork_point,
            to_stage,
            remote,
        })
    }

    /// Makes the writes, and gives the commit that is then checked out.
    pub fn apply(&self, git: &Git) -> Result<String, ShipError> {
        let step = |name, call: crate::Call| call.text().map_err(|it| ShipError::Failed(name, it));
        if self.cuts_branch {
            step("cut the branch", git.call(&["switch", "--no-track", "--create", &self.branch]))?;
        }
        if let Some(base) = &self.rewinds {
            // Left ahead, it could not be fast-forwarded once the work has been squashed.
            let rewind = [&format!("refs/heads/{base}"), &self.fork_point, &self.head];
            step("move the base back", git.call(&["update-ref"]).args(rewind))?;
        }
        if !self.to_stage.is_empty() {
            step("stage the files", git.call(&["add", "--all", "--"]).args(&self.to_stage))?;
        }
        if let Some(message) = self.messages.last().filter(|_| !self.files.is_empty()) {
            step("commit", git.call(&["commit", "--message", message]))?;
        }
        let head = git.call(&["rev-parse", "--verify", "HEAD"]).text()?;
        if self.pushes {
            let push = git.call(&["push", "--set-upstream", "--no-follow-tags", "--"]);
            let refspec = format!("refs/heads/{0}:refs/heads/{0}", self.branch);
            step("push", push.args([&self.remote, &refspec]))?;
            if !fetch_tip(git, &self.remote, &self.branch)?.is_some_and(|it| git.is_in(&head, &it))
            {
                let lost = GitError(format!("{} does not show {head} afterwards", self.remote));
                return Err(ShipError::Failed("push", lost));
            }
        }
        Ok(head)
    }
}

/// The tip of a remote's branch, with its commits brought in.
fn fetch_tip(git: &Git, remote: &str, branch: &str) -> Result<Option<String>, ShipError> {
    let failed = |error| ShipError::Failed("read the remote", error);
    let name = format!("refs/heads/{branch}");
    let [tip] = git.remote_tips(remote, [&name]).map_err(failed)?;
    if tip.as_ref().is_some_and(|tip| git.commit(tip).is_none()) {
        git.fetch_objects(remote, &name).map_err(failed)?;
    }
    Ok(tip)
}
