//! Brings the base into a stack's layer whose parent has been squashed or rebased.
//!
//! The base then holds the parent's change and none of its commits. A plain merge takes that change
//! for the layer's own, so it brings back what the layer deleted and conflicts with what it edited.
//! Here the merge is made as if the parent's last head were in the base's history.
//!
//! No working tree, index or local ref is touched, so any clone will do, or a
//! [`Scratch`](crate::Scratch). It needs git 2.38.

use std::collections::BTreeSet;

use drover_exec::{Git, GitError};

use crate::objects::{self, MergedTree};

/// A pull request whose parent has merged. Commits are named by their whole ids.
#[derive(Debug, Clone, Default)]
pub struct Layer {
    /// The remote that holds it.
    pub remote: String,
    /// Its branch.
    pub branch: String,
    /// The head that was judged.
    pub head: String,
    /// The branch that it now merges into.
    pub base: String,
    /// The last head of its parent.
    pub parent_head: String,
    /// The commit that the parent's merge left on the base, if the forge says.
    pub parent_merge: Option<String>,
}

/// What taking in the base comes to.
#[derive(Debug, Clone)]
pub enum Restack {
    /// The head already holds the base's tip.
    UpToDate,
    /// It merges cleanly.
    Clean(BaseMerge),
    /// The layer's own change conflicts with other work on the base, in these paths.
    Conflict(Vec<String>),
}

/// A merge of the base that is yet to be committed.
#[derive(Debug, Clone)]
pub struct BaseMerge {
    /// Its tree.
    pub tree: String,
    /// The base's tip, as it was read.
    pub base_tip: String,
    /// Whether the forge's own merge would give the same tree, with no conflict.
    pub plain_merge_agrees: bool,
    layer: Layer,
}

/// How a push ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Pushed {
    /// The branch was read back at this new commit.
    Done(String),
    /// The branch is no longer at the judged head, and was left alone.
    HeadMoved,
}

/// Why the base could not be taken in.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RestackError {
    /// Git could not fetch or merge.
    #[error(transparent)]
    Git(#[from] GitError),
    /// The remote lacks the base.
    #[error("the remote has no branch {0}")]
    NoBase(String),
    /// The remote did not take the commit.
    #[error("cannot push: {0}; check that git may push to that branch")]
    Refused(GitError),
}

impl Layer {
    /// Works out the merge with the base's present tip. It fetches commits, and pushes nothing.
    pub fn restack(&self, git: &Git) -> Result<Restack, RestackError> {
        let (git, Self { remote, head, parent_head, .. }) = (&objects::sparing(git), self);
        let [base_tip] = git.remote_tips(remote, [&format!("refs/heads/{}", self.base)])?;
        let base_tip = base_tip.ok_or_else(|| RestackError::NoBase(self.base.clone()))?;
        objects::fetch_history(git, remote, &[head, parent_head, &base_tip])?;
        if git.is_in(&base_tip, head) {
            return Ok(Restack::UpToDate);
        }
        let plain = MergedTree::of(git, head, &base_tip)?;
        // Once the head holds the parent's merge, history gives the right merge base.
        let merged = match self.parent_merge.as_ref().is_some_and(|it| git.is_in(it, head)) {
            true => plain.clone(),
            false => MergedTree::of(git, head, &self.grafted(git, &base_tip)?)?,
        };
        if !merged.is_clean {
            return Ok(Restack::Conflict(merged.conflicts));
        }
        let (plain_merge_agrees, layer) = (plain == merged, self.clone());
        Ok(Restack::Clean(BaseMerge { tree: merged.tree, base_tip, plain_merge_agrees, layer }))
    }

    /// A stand-in for the base's tip that descends from the parent too. Git then finds the merge
    /// base itself, also for a layer that holds an earlier head of its parent, or some of the base.
    fn grafted(&self, git: &Git, base_tip: &str) -> Result<String, GitError> {
        let former = self.former_parent_head(git, base_tip)?;
        let parents = [base_tip, &self.parent_head].into_iter().chain(former.as_deref());
        let tree = format!("{base_tip}^{{tree}}");
        let commit = objects::as_drover(git).call(&["commit-tree", "-m", "Stand-in", &tree]);
        commit.args(parents.flat_map(|parent| ["-p", parent])).text()
    }

    /// The parent's commits as they were before it was amended or rebased, if the layer still
    /// starts with those. A rewritten commit keeps its author, its date and, as a rule, its subject.
    fn former_parent_head(&self, git: &Git, base_tip: &str) -> Result<Option<String>, GitError> {
        let only_in = |tip: &str, other: &str| {
            let log = ["rev-list", "--reverse", "--first-parent", "--no-commit-header"];
            let range = ["--format=%H %ae %at %s", tip, "--not", other, base_tip, "--"];
            git.call(&log).args(range).text()
        };
        let (ours, theirs) =
            (only_in(&self.head, &self.parent_head)?, only_in(&self.parent_head, &self.head)?);
        let theirs: BTreeSet<_> =
            theirs.lines().filter_map(|line| Some(line.split_once(' ')?.1)).collect();
        let ours = ours.lines().filter_map(|line| line.split_once(' '));
        let twins = ours.take_while(|(_, origin)| theirs.contains(origin));
        Ok(twins.last().map(|(commit, _)| commit.to_owned()))
    }
}

impl BaseMerge {
    /// Commits the merge and pushes it, if the branch is still at the judged head.
    pub fn push(&self, git: &Git) -> Result<Pushed, RestackError> {
        let (git, Layer { remote, branch, head, base, .. }) = (&objects::sparing(git), &self.layer);
        let message = format!("Merge branch '{base}' into {branch}");
        let commit = objects::commit(git, &self.tree, [head, &self.base_tip], &message)?;
        let name = format!("refs/heads/{branch}");
        // The commit descends from the head, so the lease only pins a fast-forward.
        let pushed = objects::swap_ref(git, remote, &name, Some(head), Some(&commit));
        match (git.remote_tips(remote, [&name])?, pushed) {
            ([Some(tip)], _) if tip == commit => Ok(Pushed::Done(commit)),
            ([Some(tip)], Err(error)) if tip == *head => Err(RestackError::Refused(error)),
            _ => Ok(Pushed::HeadMoved),
        }
    }
}
