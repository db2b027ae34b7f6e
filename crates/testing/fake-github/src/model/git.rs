//! Commits and branches.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::{CheckRun, PullRequest, Queue, Repo, Rules, Status, Suite, Time};

/// A commit, with what has been reported on it.
#[derive(Clone, Debug)]
pub struct Commit {
    /// Its id.
    pub oid: String,
    /// Its parents' ids.
    pub parents: Vec<String>,
    /// Its message.
    pub message: String,
    /// The login of its author.
    pub author: String,
    /// When it was made.
    pub committed_at: Time,
    /// Its check suites, oldest first.
    pub suites: Vec<Suite>,
    /// Its statuses, one for each context.
    pub statuses: Vec<Status>,
    /// Every file by path, shared with the parent until one changes.
    pub(crate) tree: Arc<BTreeMap<String, Vec<u8>>>,
}

/// A branch and what guards it.
#[derive(Clone, Debug)]
pub struct Branch {
    /// The commit that it points at.
    pub tip: String,
    /// Classic protection.
    pub protection: Option<Rules>,
    /// The rules that rulesets give it.
    pub ruleset: Option<Rules>,
    /// Its merge queue.
    pub queue: Option<Queue>,
}

impl Branch {
    /// An unprotected branch at a commit.
    pub fn at(tip: &str) -> Self {
        Self { tip: tip.into(), protection: None, ruleset: None, queue: None }
    }

    pub(crate) fn rules(&self) -> impl Iterator<Item = &Rules> {
        self.protection.iter().chain(&self.ruleset)
    }

    /// The types of the rules that rulesets give it.
    pub(crate) fn rule_types(&self) -> Vec<&str> {
        let mut types = Vec::new();
        if let Some(rules) = &self.ruleset {
            types.extend(
                (rules.strict || !rules.checks.is_empty()).then_some("REQUIRED_STATUS_CHECKS"),
            );
            types.extend(rules.has_review_rule().then_some("PULL_REQUEST"));
            types.extend(rules.linear_history.then_some("REQUIRED_LINEAR_HISTORY"));
            types.extend(rules.other.iter().map(String::as_str));
        }
        types.extend(self.queue.as_ref().map(|_| "MERGE_QUEUE"));
        types
    }

    pub(crate) fn is_protected(&self) -> bool {
        self.rules().next().is_some() || self.queue.is_some()
    }
}

impl Commit {
    /// Adds or replaces a file.
    pub fn file(&mut self, path: &str, content: impl AsRef<[u8]>) -> &mut Self {
        Arc::make_mut(&mut self.tree).insert(path.into(), content.as_ref().to_vec());
        self
    }

    /// The paths directly inside a directory, and whether each is itself a directory.
    pub(crate) fn listing(&self, directory: &str) -> BTreeMap<&str, bool> {
        let prefix = if directory.is_empty() { String::new() } else { format!("{directory}/") };
        let inside = self.tree.keys().filter(|path| path.starts_with(&prefix));
        inside
            .map(|path| match path[prefix.len()..].find('/') {
                Some(slash) => (&path[..prefix.len() + slash], true),
                None => (path.as_str(), false),
            })
            .collect()
    }
}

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
