//! What merging, closing and deleting do to a repository.

use super::{MergeMethod, PrState, Repo};

impl Repo {
    /// Merges without asking whether that is allowed, and returns the base's new tip.
    pub(crate) fn land(&mut self, number: u64, method: MergeMethod, by: &str) -> String {
        let pull = self.pull_mut(number).clone();
        let tip = self.tip(&pull.base_branch);
        let parents = [tip.as_str(), pull.head.as_str()];
        let parents = &parents[..if method == MergeMethod::Merge { 2 } else { 1 }];
        let oid = self.new_commit(parents, &format!("{} (#{number})", pull.title));
        for file in &pull.files {
            if let Some(content) = self.commit_mut(&pull.head).tree.get(&file.path).cloned() {
                self.commit_mut(&oid).file(&file.path, content);
            }
        }
        self.leave_queue(number, "merged", by);
        self.end(number, PrState::Merged);
        let merged = self.pull_mut(number);
        merged.merge_commit = Some(oid.clone());
        merged.merged_by = Some(by.into());
        merged.merged_with = Some(method);
        self.move_branch(&pull.base_branch, &oid);

        let deletable = pull.fork_owner.is_none() && self.is_deletable(&pull.head_branch);
        let deletes = self.delete_branch_on_merge && deletable;
        if deletes || self.stack_of(number).is_some() {
            for child in self.open_numbers(|child| child.base_branch == pull.head_branch) {
                self.retarget(child, &pull.base_branch);
            }
        }
        if deletes {
            self.delete_branch(&pull.head_branch);
        }
        oid
    }

    pub(crate) fn end(&mut self, number: u64, state: PrState) {
        self.leave_queue(number, "manual", crate::VIEWER);
        let now = self.clock.now();
        let pull = self.pull_mut(number);
        pull.state = state;
        pull.closed_at = Some(now);
        pull.auto_merge = None;
        pull.touch(now);
    }

    pub(crate) fn retarget(&mut self, number: u64, base: &str) {
        let (tip, now) = (self.tip(base), self.clock.now());
        let pull = self.pull_mut(number);
        pull.base_branch = base.into();
        pull.base_oid = tip;
        pull.touch(now);
    }

    pub(crate) fn is_deletable(&self, name: &str) -> bool {
        name != self.default_branch
            && self.branches.get(name).is_some_and(|branch| !branch.is_protected())
    }

    /// Deletes a branch, which closes the open pull requests from it and into it.
    pub fn delete_branch(&mut self, name: &str) {
        for number in self.open_numbers(|pull| pull.base_branch == name || pull.is_from(name)) {
            self.end(number, PrState::Closed);
        }
        self.branches.remove(name);
    }
}
