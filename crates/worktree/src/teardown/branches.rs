//! Whether a local branch has landed, and whether anybody still needs it.

use std::collections::{BTreeMap, BTreeSet};

use super::inspect::{Branch, Remote, Worktree};
use super::landing::{Landing, Proof, Prover};
use super::pulls::Pulls;
use super::report::{Keep, Reason};
use super::request::JustMerged;

/// An agent's worktree starts on a branch of this name, which is never pushed.
pub(super) const ISOLATION_PREFIX: &str = "worktree-agent-";

#[derive(Debug, Clone)]
pub(super) struct SurveyedBranch {
    pub(super) branch: Branch,
    pub(super) landing: Landing,
    /// Why it stays, whether or not it has landed.
    pub(super) needed: Option<Keep>,
}

pub(super) fn upstream_remote(branch: &Branch) -> Option<&str> {
    branch.upstream.as_ref().map(|(remote, _)| remote.as_str())
}

pub(super) struct Reader<'a> {
    pub(super) prover: Prover<'a>,
    /// `None` for one that could not be read.
    pub(super) remotes: BTreeMap<String, Option<Remote>>,
}

impl Reader<'_> {
    pub(super) fn branch(&self, branch: Branch, is_swept: bool, is_forced: bool) -> SurveyedBranch {
        let Prover { trunk, pulls, .. } = self.prover;
        let [pushed_as, other] = self.pushed_as(&branch);
        let mut landing = self.landing(Some(pushed_as), &branch.tip);
        if landing.is_err() && other != pushed_as {
            landing = self.landing(Some(other), &branch.tip).or(landing);
        }
        if is_swept && landing == Ok(Proof::InTrunk) && !self.is_gone(&branch) {
            let is_pushed = self.has_branch(&trunk.remote, pushed_as) == Some(true);
            let merged = is_pushed.then(|| self.prover.merged_at(Some(pushed_as), &branch.tip));
            let fresh = || Keep::new(Reason::NotStarted, "it has no commits of its own");
            landing = merged.flatten().ok_or_else(fresh);
        }
        let is_private = branch.name.starts_with(ISOLATION_PREFIX)
            && self.has_branch(&trunk.remote, pushed_as) != Some(true);
        let may_go = is_forced || landing.is_ok();
        let names = BTreeSet::from([pushed_as, &branch.name]).into_iter();
        let needed = names.filter(|_| may_go && !is_private).find_map(|name| need_of(pulls, name));
        SurveyedBranch { branch, landing, needed }
    }

    /// Any commit of the default branch has landed, so a sweep asks for a merged pull request.
    pub(super) fn detached(&self, worktree: &Worktree, is_named: bool) -> Landing {
        match self.landing(None, &worktree.head) {
            Ok(Proof::InTrunk) if !is_named => (self.prover.merged_at(None, &worktree.head))
                .ok_or_else(|| Keep::new(Reason::NotStarted, "it is detached, and no PR's head")),
            landing => landing,
        }
    }

    /// The names that it may have been pushed under, the likelier first. A branch tracks the one
    /// that it was started from, such as `develop`, until it is pushed with `-u`.
    fn pushed_as<'b>(&self, branch: &'b Branch) -> [&'b str; 2] {
        let own = branch.name.as_str();
        match upstream_remote(branch).zip(branch.upstream_name()) {
            Some((remote, name)) if remote != "." && name != self.prover.trunk.branch => {
                let tip = self.remotes.get(remote).and_then(|it| it.as_ref()?.tips.get(name));
                if tip.is_none_or(|tip| *tip == branch.tip) { [name, own] } else { [own, name] }
            }
            _ => [own, own],
        }
    }

    pub(super) fn landing(&self, branch: Option<&str>, tip: &str) -> Landing {
        self.prover.landing(branch, tip).map_err(|keep| {
            let remote_only = ["rev-list", "--count", tip, "--not", "--remotes"];
            match self.prover.git.call(&remote_only).text() {
                Ok(count) if count != "0" && keep.0 == Reason::NotLanded => {
                    Keep::new(Reason::Unpushed, format!("{}; on no remote: {count}", keep.1))
                }
                _ => keep,
            }
        })
    }

    fn has_branch(&self, remote: &str, name: &str) -> Option<bool> {
        Some(self.remotes.get(remote)?.as_ref()?.tips.contains_key(name))
    }

    fn has_upstream(&self, branch: &Branch) -> Option<bool> {
        self.has_branch(upstream_remote(branch)?, branch.upstream_name()?)
    }

    pub(super) fn is_gone(&self, branch: &Branch) -> bool {
        self.has_upstream(branch) == Some(false)
    }

    /// Goes by repository and commit, since a fork's `master` is not ours.
    pub(super) fn is_work_of(&self, merged: &JustMerged, branch: &Branch) -> bool {
        let JustMerged { pull, .. } = merged;
        let names @ [pushed_as, _] = self.pushed_as(branch);
        let pull_ref = format!("refs/pull/{}/head", pull.number);
        if branch.name == self.prover.trunk.branch || branch.name == pull.base {
            false
        } else if merged.branch.as_deref().is_some_and(|name| names.contains(&name))
            || branch.upstream.as_ref().is_some_and(|(_, name)| *name == pull_ref)
        {
            true
        } else {
            let is_another = self.has_branch(&self.prover.trunk.remote, pushed_as) == Some(true);
            branch.tip == pull.head && !is_another
        }
    }
}

fn need_of(pulls: &dyn Pulls, branch: &str) -> Option<Keep> {
    match pulls.is_open_base(branch) {
        Ok(_) if pulls.is_lasting(branch) => {
            Some(Keep::new(Reason::Lasting, "it is a lasting branch"))
        }
        Ok(is_base) => is_base.then(|| Keep::new(Reason::OpenBase, "an open PR merges into it")),
        Err(error) => {
            Some(Keep::unknown(format!("cannot ask whether an open PR merges into it: {error}")))
        }
    }
}
