//! A real remote, reached by running `git`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use drover_facts::{Clock, Sha};
use drover_shepherd::{Lease, LeaseName, Leases};
use drover_worktree::objects::{self, MergedTree};
use drover_worktree::{Git, GitError};

use crate::error::TrainError;
use crate::git::{BatchGit, Branch, Commit, Merged};
use crate::search::Member;

/// Any clone will do, or a scratch repository: its files, index and branches are left alone.
pub struct RemoteGit<'a> {
    git: Git,
    remote: String,
    leases: Leases,
    clock: &'a dyn Clock,
    held: RefCell<HashMap<String, (Lease, Duration)>>,
    /// A batch is built again whenever it is looked at.
    merges: RefCell<HashMap<(Sha, Sha), Merged>>,
    fetched: RefCell<Vec<Sha>>,
}

impl<'a> RemoteGit<'a> {
    /// `holder` is what a train that finds a base's lease taken is told.
    pub fn new(git: &Git, remote: &str, holder: &str, clock: &'a dyn Clock) -> Self {
        let (git, (held, merges, fetched)) = (objects::sparing(git), Default::default());
        let leases = Leases::new(git.clone(), remote, holder, Duration::ZERO);
        Self { git, remote: remote.to_owned(), leases, clock, held, merges, fetched }
    }

    fn fetch<'s>(&self, commits: impl IntoIterator<Item = &'s Sha>) -> Result<(), GitError> {
        let mut fetched = self.fetched.borrow_mut();
        let new: Vec<_> = commits.into_iter().filter(|it| !fetched.contains(it)).collect();
        if !new.is_empty() {
            objects::fetch_history(
                &self.git,
                &self.remote,
                &Vec::from_iter(new.iter().map(|it| it.as_str())),
            )?;
            fetched.extend(new.into_iter().cloned());
        }
        Ok(())
    }

    fn read(&self, name: &str, id: Sha) -> Result<Branch, GitError> {
        self.fetch([&id])?;
        let object = self.git.call(&["cat-file", "commit", id.as_str()]).text()?;
        let (headers, message) = object.split_once("\n\n").unwrap_or((&object, ""));
        let tree = headers.lines().find_map(|line| line.strip_prefix("tree ")).unwrap_or_default();
        Ok(Branch {
            name: name.to_owned(),
            tip: Commit { id, tree: tree.into() },
            message: message.to_owned(),
        })
    }

    fn remote_tip(&self, branch: &str) -> Result<Option<Sha>, GitError> {
        let [tip] = self.git.remote_tips(&self.remote, [&format!("refs/heads/{branch}")])?;
        Ok(tip.map(Sha::from))
    }

    /// The read-back decides, since git's push can fail after the ref has moved.
    fn swap(&self, branch: &str, old: Option<&Sha>, new: Option<&Sha>) -> Result<(), TrainError> {
        let (name, ids) =
            (format!("refs/heads/{branch}"), [old, new].map(|it| it.map(Sha::as_str)));
        let pushed = objects::swap_ref(&self.git, &self.remote, &name, ids[0], ids[1]);
        match (self.remote_tip(branch)?, pushed) {
            (tip, _) if tip.as_ref() == new => Ok(()),
            (tip, Err(error)) if tip.as_ref() == old => Err(error.into()),
            _ => Err(TrainError::ForeignBranch(branch.to_owned())),
        }
    }
}

impl BatchGit for RemoteGit<'_> {
    fn hold(&self, base: &str, term: Duration) -> Result<(), TrainError> {
        let (mut held, now) = (self.held.borrow_mut(), self.clock.now());
        if held.get(base).is_some_and(|(lease, taken_for)| *taken_for >= term && !lease.is_due(now))
        {
            return Ok(());
        }
        held.remove(base);
        let lease =
            self.leases.clone().lasting(term).acquire(LeaseName::Base(base.to_owned()), now)?;
        held.insert(base.to_owned(), (lease, term));
        Ok(())
    }

    fn release(&self, base: &str) {
        if let Some((lease, _)) = self.held.borrow_mut().remove(base) {
            _ = self.leases.release(&lease);
        }
    }

    fn tip(&self, branch: &str) -> Result<Commit, TrainError> {
        let id = self.remote_tip(branch)?.ok_or_else(|| TrainError::NoBase(branch.to_owned()))?;
        Ok(self.read(branch, id)?.tip)
    }

    fn branches(&self, folder: &str) -> Result<Vec<Branch>, TrainError> {
        let pattern = format!("refs/heads/{folder}*");
        let listing =
            self.git.with_tokens().call(&["ls-remote", "--", &self.remote, &pattern]).text()?;
        let refs = listing.lines().filter_map(|line| line.split_once("\trefs/heads/"));
        let inside = refs.filter(|(_, name)| name.starts_with(folder));
        inside.map(|(id, name)| Ok(self.read(name, id.into())?)).collect()
    }

    fn changed_paths(
        &self,
        base: &Commit,
        members: &[Member],
    ) -> Result<Vec<Vec<String>>, TrainError> {
        self.fetch(members.iter().map(|member| &member.head))?;
        let paths = |member: &Member| {
            let range = format!("{}...{}", base.id, member.head);
            Ok(self
                .git
                .call(&["diff", "--name-only", "--no-renames", "--no-relative", "-z", &range, "--"])
                .names()?)
        };
        members.iter().map(paths).collect()
    }

    fn merge(&self, onto: &Commit, member: &Member) -> Result<Merged, TrainError> {
        let key = (onto.id.clone(), member.head.clone());
        if let Some(merged) = self.merges.borrow().get(&key) {
            return Ok(merged.clone());
        }
        self.fetch([&member.head])?;
        let parents = [onto.id.as_str(), member.head.as_str()];
        let merged = match MergedTree::of(&self.git, parents[0], parents[1])? {
            MergedTree { is_clean: false, conflicts, .. } => Merged::Conflict(conflicts),
            MergedTree { tree, .. } => {
                let id = objects::commit(
                    &self.git,
                    &tree,
                    parents,
                    &format!("Merge pull request #{}", member.number),
                )?;
                Merged::Clean(Commit { id: id.into(), tree: tree.into() })
            }
        };
        self.merges.borrow_mut().insert(key, merged.clone());
        Ok(merged)
    }

    fn push(
        &self,
        name: &str,
        old: Option<&Sha>,
        top: &Commit,
        message: &str,
    ) -> Result<Commit, TrainError> {
        let id =
            Sha::from(objects::commit(&self.git, top.tree.as_str(), [top.id.as_str()], message)?);
        self.swap(name, old, Some(&id))?;
        Ok(Commit { id, tree: top.tree.clone() })
    }

    fn delete(&self, branch: &Branch) -> Result<(), TrainError> {
        self.swap(&branch.name, Some(&branch.tip.id), None)
    }
}
