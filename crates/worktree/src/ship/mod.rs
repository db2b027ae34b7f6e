//! Takes work from the working tree to a pushed branch.
//!
//! [`ShipPlan::new`] only reads, and refuses whatever it can foresee. [`ShipPlan::apply`] writes. A run
//! that is cut short leaves a state from which the next plan carries on.

mod error;
mod naming;
mod request;
mod tree;

use std::path::PathBuf;

use drover_exec::{Call, Git};

pub use error::ShipError;
pub use request::ShipRequest;
use tree::fetch_tip;

use crate::seal::guarded;

/// The writes that are still to be made.
#[derive(Debug, Clone)]
pub struct ShipPlan {
    /// The branch that carries the work.
    pub branch: String,
    /// The branch to merge into.
    pub base: String,
    /// Whether the work's branch must be cut first.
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

impl ShipPlan {
    /// Works out the writes. It may fetch commits, and changes no file or ref.
    ///
    /// `lasts` says whether a branch outlives its pull requests. Work is never pushed to one that does.
    pub fn new(
        git: &Git,
        request: &ShipRequest,
        lasts: &dyn Fn(&str) -> bool,
    ) -> Result<Self, ShipError> {
        let ShipRequest { base_remote, push_remote, .. } = request;
        let git = &guarded(git);
        let head = tree::check_state(git)?;
        let (files, to_stage) = tree::choose(git, request)?;
        let current = git.call(&["branch", "--show-current"]).text()?;
        let lasting_tip = match !current.is_empty() && lasts(&current) {
            true => fetch_tip(git, base_remote, &current)?,
            false => None,
        };
        let usual = match lasting_tip {
            Some(_) => Some(current.clone()),
            None => git.call(&["config", &base_setting(&current)]).text().ok(),
        };
        let base = &request.base.clone().or(usual).unwrap_or(request.default_branch.clone());
        let Some(base_tip) = fetch_tip(git, base_remote, base)? else {
            return Err(ShipError::NoBase { remote: base_remote.clone(), base: base.clone() });
        };
        let Ok(fork_point) = git.call(&["merge-base", &base_tip, &head]).text() else {
            return Err(ShipError::Unrelated(base.clone()));
        };
        let log = ["log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%B"];
        let mut messages = git.call(&log).args([&format!("{base_tip}..{head}"), "--"]).names()?;
        if !files.is_empty() {
            let Some(message) = request.message.clone().filter(|it| !it.trim().is_empty()) else {
                return Err(ShipError::NoMessage);
            };
            messages.push(message);
        }

        // A lasting branch with nothing new may be proposed as it stands, as for a release.
        let is_release = files.is_empty() && lasting_tip.as_ref() == Some(&head);
        let may_stay = current != *base
            && current != request.default_branch
            && (lasting_tip.is_none() || is_release);
        let is_barred = |name: &str| name == base || lasts(name);
        let stay_on = Some(current.as_str()).filter(|it| may_stay && !it.is_empty());
        let branch =
            match stay_on.filter(|it| request.branch.as_deref().is_none_or(|name| name == *it)) {
                Some(current) => current.to_owned(),
                None => {
                    let message =
                        messages.first().ok_or_else(|| ShipError::NothingNew(base.clone()))?;
                    naming::choose(git, request, message, &is_barred)?
                }
            };
        let cuts_branch = branch != current;
        let pushed = fetch_tip(git, push_remote, &branch)?;
        let pushes = !files.is_empty() || !pushed.as_ref().is_some_and(|it| git.is_in(&head, it));
        if pushes && pushed.is_some_and(|pushed| !git.is_in(&pushed, &head)) {
            return Err(ShipError::Behind { remote: push_remote.clone(), branch });
        }
        let rewinds = (current == *base && fork_point != head).then_some(current);
        let remote = push_remote.clone();
        Ok(Self {
            branch,
            base: base.clone(),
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
        let git = &guarded(git);
        let step = |name, call: Call| call.text().map_err(|it| ShipError::Failed(name, it));
        if self.cuts_branch {
            // A run that carries on is no longer on the branch that chose the base.
            step(
                "record the base",
                git.call(&["config", &base_setting(&self.branch), &self.base]),
            )?;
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
                return Err(ShipError::PushLost { remote: self.remote.clone(), head });
            }
        }
        Ok(head)
    }
}

/// Where `gh` too looks for the base of a branch that has no pull request yet.
fn base_setting(branch: &str) -> String {
    format!("branch.{branch}.gh-merge-base")
}
