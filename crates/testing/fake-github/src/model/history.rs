//! A repository's commits, and the names that lead to them.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Branch, CheckRun, Commit, PrState, PullRequest, Repo, Suite};

impl Repo {
    /// Makes a commit on no branch, with the files of its first parent, and returns its id.
    pub(crate) fn new_commit(&mut self, parents: &[&str], message: &str) -> String {
        let oid = self.next_shas.pop_front().unwrap_or_else(|| self.clock.sha());
        let first = parents.first().and_then(|parent| self.commits.get(*parent));
        let commit = Commit {
            oid: oid.clone(),
            parents: parents.iter().map(|&parent| parent.into()).collect(),
            message: message.into(),
            author: crate::VIEWER.into(),
            committed_at: self.clock.now(),
            suites: Vec::new(),
            statuses: Vec::new(),
            tree: first.map(|parent| Arc::clone(&parent.tree)).unwrap_or_default(),
        };
        self.commits.entry(oid.clone()).or_insert(commit);
        oid
    }

    pub(crate) fn find_check(&self, id: u64) -> Option<(&Commit, &Suite, &CheckRun)> {
        self.commits.values().find_map(|commit| {
            let (suite, check) = commit.checks().find(|(_, check)| check.id == id)?;
            Some((commit, suite, check))
        })
    }

    pub(crate) fn commit_mut(&mut self, oid: &str) -> &mut Commit {
        self.commits.get_mut(oid).unwrap_or_else(|| panic!("there is no commit {oid}"))
    }

    /// Points a branch at a commit. Open pull requests from that branch follow it.
    pub(crate) fn move_branch(&mut self, name: &str, oid: &str) {
        self.branches.entry(name.into()).or_insert_with(|| Branch::at(oid)).tip = oid.into();
        for number in self.open_numbers(|pull| pull.is_from(name)) {
            let now = self.clock.now();
            self.pull_mut(number).move_head(oid, now);
            self.start_ci(number);
        }
        // GitHub calls a pull request merged once its base holds its head, however that came about.
        let into = self.open_numbers(|pull| pull.base_branch == name);
        let held = if into.is_empty() { HashSet::new() } else { self.ancestry(oid) };
        let landed: Vec<_> = into
            .into_iter()
            .filter(|number| held.contains(self.pulls[number].head.as_str()))
            .collect();
        for number in landed {
            self.end(number, PrState::Merged);
            self.pull_mut(number).merge_commit = Some(oid.into());
        }
    }

    /// Finds the commit that a name stands for, as GitHub's `ref` parameters do.
    pub(crate) fn resolve(&self, name: &str) -> Option<&Commit> {
        let pull = name.trim_start_matches("refs/").strip_prefix("pull/");
        if let Some(number) = pull.and_then(|rest| rest.strip_suffix("/head")) {
            return self.commits.get(&self.pulls.get(&number.parse().ok()?)?.head);
        }
        let name = match name.split_once(':') {
            Some((owner, branch)) if owner.eq_ignore_ascii_case(self.owner()) => branch,
            Some((owner, branch)) => {
                let from_fork = |pull: &&PullRequest| {
                    pull.fork_owner.as_deref() == Some(owner) && pull.head_branch == branch
                };
                return self.commits.get(&self.pulls.values().rfind(from_fork)?.head);
            }
            None if name == "HEAD" => &self.default_branch,
            None => name,
        };
        let short = name.strip_prefix("refs/heads/").or(name.strip_prefix("heads/"));
        if let Some(branch) = self.branches.get(short.unwrap_or(name)) {
            return self.commits.get(&branch.tip);
        }
        let (oid, commit) = self.commits.range(name.to_owned()..).next()?;
        (oid == name || name.len() >= 7 && oid.starts_with(name)).then_some(commit)
    }

    /// A commit and everything that it descends from.
    pub(crate) fn ancestry<'a>(&'a self, oid: &'a str) -> HashSet<&'a str> {
        let mut seen = HashSet::new();
        let mut waiting = vec![oid];
        while let Some(oid) = waiting.pop() {
            if let (true, Some(commit)) = (seen.insert(oid), self.commits.get(oid)) {
                waiting.extend(commit.parents.iter().map(String::as_str));
            }
        }
        seen
    }

    /// How many commits `head` is ahead of and behind `base`.
    pub(crate) fn distance(&self, base: &str, head: &str) -> (usize, usize) {
        let (base, head) = (self.ancestry(base), self.ancestry(head));
        (head.difference(&base).count(), base.difference(&head).count())
    }

    /// Gives a commit another id wherever it is named.
    pub(crate) fn rename_commit(&mut self, old: &str, new: &str) {
        if let Some(mut commit) = self.commits.remove(old) {
            commit.oid = new.into();
            self.commits.entry(new.into()).or_insert(commit);
        }
        let parents = self.commits.values_mut().flat_map(|commit| &mut commit.parents);
        let tips = self.branches.values_mut().map(|branch| &mut branch.tip);
        let in_pulls = self.pulls.values_mut().flat_map(PullRequest::oids_mut);
        for oid in parents.chain(tips).chain(in_pulls).filter(|oid| *oid == old) {
            *oid = new.into();
        }
    }
}
