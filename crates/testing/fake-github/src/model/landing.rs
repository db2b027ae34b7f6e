//! What merging, updating, closing and deleting do to a repository.

use super::{Branch, EventKind, MergeMethod, PrState, Repo};

impl Repo {
    /// Merges without asking whether that is allowed, and returns the base's new tip.
    pub(crate) fn land(&mut self, number: u64, method: MergeMethod, by: &str) -> String {
        let pull = self.pull_mut(number).clone();
        let tip = self.tip(&pull.base_branch);
        let parents = [tip.as_str(), pull.head.as_str()];
        let parents = &parents[..if method == MergeMethod::Merge { 2 } else { 1 }];
        let oid = self.new_commit(parents, &format!("{} (#{number})", pull.title));
        self.combine_files(&oid, number);
        self.leave_queue(number, Some("merged"), by);
        self.end(number, PrState::Merged);
        let merged = self.pull_mut(number);
        merged.merge_commit = Some(oid.clone());
        merged.merged_by = Some(by.into());
        merged.merged_with = Some(method);
        self.move_branch(&pull.base_branch, &oid);

        // Of a ruleset only the rule on deletions is a shield, and not if the merger may bypass it.
        let is_shielded = |branch: &Branch| {
            branch.protection.is_some()
                || (!self.bypass && branch.rule_types().contains(&"DELETION"))
        };
        let deletable = pull.fork_owner.is_none()
            && pull.head_branch != self.default_branch
            && self.branches.get(&pull.head_branch).is_some_and(|it| !is_shielded(it));
        let deletes = self.delete_branch_on_merge && deletable;
        let above = self.layers_above(number);
        for child in self.open_numbers(|child| child.base_branch == pull.head_branch) {
            if deletes || above.contains(&child) {
                self.retarget(child, &pull.base_branch, EventKind::BaseChangedAutomatically, by);
            }
        }
        above.into_iter().for_each(|layer| self.catch_up(layer, true));
        if deletes {
            self.delete_branch(&pull.head_branch);
        }
        oid
    }

    /// The open layers above a pull request in its native stack, lowest first.
    pub(crate) fn layers_above(&self, number: u64) -> Vec<u64> {
        let layers = self.stack_of(number).into_iter().flat_map(|stack| &stack.pulls).copied();
        let above = layers.skip_while(|layer| *layer != number).skip(1);
        above.filter(|layer| self.pulls[layer].state == PrState::Open).collect()
    }

    /// Gives a pull request a new head that holds its base's tip.
    pub(crate) fn catch_up(&mut self, number: u64, rebase: bool) {
        let pull = &self.pulls[&number];
        let (head, base) = (pull.head.clone(), self.tip(&pull.base_branch));
        let message = format!("Merge branch '{}' into {}", pull.base_branch, pull.head_branch);
        let oid = match rebase {
            true => self.new_commit(&[&base], &pull.title.clone()),
            false => self.new_commit(&[&head, &base], &message),
        };
        self.commit_mut(&oid).tree = self.commits[&base].tree.clone();
        self.combine_files(&oid, number);
        let pull = self.pull_mut(number);
        pull.base_oid = base;
        pull.commits.retain(|_| !rebase);
        self.advance_head(number, &oid);
    }

    /// Moves a pull request, and its branch if that is in this repository, to a commit.
    pub(crate) fn advance_head(&mut self, number: u64, oid: &str) {
        let now = self.clock.now();
        let pull = self.pull_mut(number);
        if pull.fork_owner.is_some() {
            pull.move_head(oid, now);
            self.start_ci(number);
        } else {
            let branch = pull.head_branch.clone();
            self.move_branch(&branch, oid);
        }
    }

    /// Copies the files that a pull request changes from its head into a commit.
    fn combine_files(&mut self, oid: &str, number: u64) {
        let pull = &self.pulls[&number];
        let (tree, files) = (self.commits[&pull.head].tree.clone(), pull.files.clone());
        for (path, content) in files.iter().filter_map(|file| tree.get_key_value(&file.path)) {
            self.commit_mut(oid).file(path, content);
        }
    }

    pub(crate) fn end(&mut self, number: u64, state: PrState) {
        self.leave_queue(number, Some("manual"), crate::VIEWER);
        let now = self.clock.now();
        let pull = self.pull_mut(number);
        pull.state = state;
        pull.closed_at = Some(now);
        pull.auto_merge = None;
        pull.touch(now);
    }

    pub(crate) fn retarget(
        &mut self,
        number: u64,
        base: &str,
        kind: fn(String, String) -> EventKind,
        by: &str,
    ) {
        let (tip, now) = (self.tip(base), self.clock.now());
        let pull = self.pull_mut(number);
        let former = std::mem::replace(&mut pull.base_branch, base.into());
        pull.base_oid = tip;
        pull.record(kind(former, base.into()), by, now);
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
