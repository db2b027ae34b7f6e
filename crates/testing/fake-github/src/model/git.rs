//! Commits and branches.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Queue, Rules, Status, Suite, Time};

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

/// One push to a branch.
#[derive(Clone, Debug)]
pub struct Push {
    /// Who pushed.
    pub by: String,
    /// The branch's tip afterwards.
    pub head: String,
    /// When.
    pub at: Time,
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
