//! A train's batches.

use drover_facts::PrState;

use super::pull::{Id, Pull};
use super::repository::World;
use crate::event::Conclusion;

impl World {
    /// Moves a batch's branch, or deletes it, which closes its pull request.
    pub(crate) fn move_batch(&mut self, name: &str, tip: Option<(Id, String)>) {
        let open = self.on_branch(name).filter(|pull| pull.is_open()).map(|pull| pull.number);
        match (open, &tip) {
            (Some(number), Some((commit, _))) => self.test_batch(number, *commit),
            (Some(number), None) => self.change(number).state = PrState::Closed,
            (None, _) => {}
        }
        self.batch_branches.remove(name);
        self.batch_branches.extend(tip.map(|tip| (name.to_owned(), tip)));
    }

    /// `None` if there is no such branch, or it has an open pull request.
    pub(crate) fn open_batch(&mut self, name: &str) -> Option<u32> {
        let is_open = self.on_branch(name).is_some_and(|pull| pull.is_open());
        let tip = self.batch_branches.get(name).filter(|_| !is_open)?.0;
        let number = self.pulls.len() as u32 + 1;
        self.pulls.push(Pull { number, batch: Some(name.to_owned()), ..Pull::default() }.into());
        self.test_batch(number, tip);
        Some(number)
    }

    fn test_batch(&mut self, number: u32, commit: Id) {
        let tests = if self.flakes > 0 { Conclusion::Failure } else { Conclusion::Success };
        self.flakes = self.flakes.saturating_sub(1);
        self.set_head(number, commit, tests);
    }

    /// Merges it with a merge commit. GitHub sees that this merges its members, and Gitea does not.
    pub(crate) fn merge_batch(&mut self, number: u32) {
        let (commit, head) = (self.new_id(), self.pull(number).head());
        self.graph.add(commit, &[self.trunk_tip(), head], self.now);
        self.mark_merged(number, commit);
        for member in self.numbers() {
            let pull = self.pull(member);
            if !self.setting.is_terse && pull.is_open() && self.graph.contains(head, pull.head()) {
                self.mark_merged(member, commit);
            }
        }
        self.extend_trunk(commit);
    }

    pub(crate) fn mark_merged(&mut self, number: u32, commit: Id) {
        let pull = self.change(number);
        (pull.state, pull.merge_commit) = (PrState::Merged, Some(commit));
    }

    /// The pull requests that a batch's commit merges, each with that head, in order.
    pub(crate) fn members(&self, batch: Id) -> Vec<(u32, Id)> {
        let (mut members, mut commit) = (Vec::new(), batch);
        while !self.trunk.contains(&commit) {
            let parents = &self.graph[commit].parents;
            let owner = |head: &Id| {
                let pull =
                    self.pulls.iter().find(|it| it.commits.iter().any(|it| it.0 == *head))?;
                Some((pull.number, *head))
            };
            members.extend(parents.get(1).and_then(owner));
            commit = parents[0];
        }
        members.reverse();
        members
    }
}
