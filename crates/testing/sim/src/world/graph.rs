//! Commits, whose trees are sets of changes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;

use drover_facts::Time;

use super::pull::Id;

#[derive(Default)]
pub(crate) struct Graph(BTreeMap<Id, Commit>);

pub(crate) struct Commit {
    pub(crate) parents: Vec<Id>,
    pub(crate) at: Time,
    /// Its tree. A change has the id of the commit that first made it.
    pub(crate) changes: BTreeSet<Id>,
    /// Itself and its ancestors.
    pub(crate) history: BTreeSet<Id>,
}

impl Graph {
    /// Adds the merge of `parents`.
    pub(crate) fn add(&mut self, id: Id, parents: &[Id], at: Time) -> &mut Commit {
        let union = |part: fn(&Commit) -> &BTreeSet<Id>| {
            parents.iter().flat_map(|parent| part(&self[*parent])).copied().collect()
        };
        let (changes, history) = (union(|it| &it.changes), union(|it| &it.history));
        let commit = Commit { parents: parents.to_vec(), at, changes, history };
        let commit = self.0.entry(id).or_insert(commit);
        commit.history.insert(id);
        commit
    }

    pub(crate) fn contains(&self, tip: Id, commit: Id) -> bool {
        self.0.get(&tip).is_some_and(|tip| tip.history.contains(&commit))
    }

    /// Parents come before their children.
    pub(crate) fn commits(&self) -> Vec<(Id, &Commit)> {
        let mut commits: Vec<_> = self.0.iter().map(|(id, commit)| (*id, commit)).collect();
        commits.sort_by_key(|(_, commit)| commit.history.len());
        commits
    }
}

impl Index<Id> for Graph {
    type Output = Commit;

    fn index(&self, id: Id) -> &Commit {
        &self.0[&id]
    }
}
