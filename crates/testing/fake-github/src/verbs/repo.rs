//! Verbs on a repository.

use super::Pr;
use crate::model::{
    Association, Branch, Ci, Commit, Conclusion, PullRequest, Queue, Repo, Rules, Stack,
};
use crate::writes::BASE_MODIFIED;

impl Repo {
    /// Opens a pull request of one new commit into the default branch.
    pub fn open_pr(&mut self, number: u64, branch: &str) -> Pr<'_> {
        self.open_pr_onto(number, branch, &self.default_branch.clone())
    }

    /// Opens a pull request of one new commit into `base`.
    pub fn open_pr_onto(&mut self, number: u64, branch: &str, base: &str) -> Pr<'_> {
        self.open(PullRequest::new(&self.clock, number, branch, base))
    }

    /// Opens a pull request from a branch of `owner`'s fork.
    pub fn open_fork_pr(&mut self, number: u64, owner: &str, branch: &str) -> Pr<'_> {
        let mut pull = PullRequest::new(&self.clock, number, branch, &self.default_branch);
        pull.author = owner.into();
        pull.fork_owner = Some(owner.into());
        self.open(pull)
    }

    /// Opens a [typical](Pr::typical) pull request from `feature-NUMBER`.
    pub fn typical_pr(&mut self, number: u64) -> Pr<'_> {
        let mut pr = self.open_pr(number, &format!("feature-{number}"));
        pr.typical();
        pr
    }

    fn open(&mut self, mut pull: PullRequest) -> Pr<'_> {
        let number = pull.number;
        assert!(!self.pulls.contains_key(&number), "pull request {number} exists already");
        pull.base_oid = self.tip(&pull.base_branch);
        let existing = self.branches.get(&pull.head_branch).filter(|_| pull.fork_owner.is_none());
        let parent = existing.map_or(&pull.base_oid, |branch| &branch.tip).clone();
        let head = self.new_commit(&[&parent], &pull.title);
        if pull.fork_owner.is_none() {
            self.move_branch(&pull.head_branch, &head);
        }
        pull.move_head(&head, self.clock.now());
        self.pulls.insert(number, pull);
        let mut pr = self.pr(number);
        pr.changes(&[&format!("src/change_{number}.rs")]);
        pr
    }

    /// The verbs of an existing pull request.
    pub fn pr(&mut self, number: u64) -> Pr<'_> {
        self.pull_mut(number);
        Pr::new(self, number)
    }

    /// The id of the commit that a branch points at.
    pub fn tip(&self, branch: &str) -> String {
        let found = self.branches.get(branch);
        found.unwrap_or_else(|| panic!("there is no branch {branch}")).tip.clone()
    }

    /// A branch, which starts at the default branch's tip if it is new.
    pub fn branch(&mut self, name: &str) -> &mut Branch {
        let start = self.tip(&self.default_branch);
        self.branches.entry(name.into()).or_insert_with(|| Branch::at(&start))
    }

    /// Adds a commit to a branch, so that pull requests into it fall behind.
    pub fn commit(&mut self, branch: &str) -> &mut Commit {
        let parent = self.branch(branch).tip.clone();
        let oid = self.new_commit(&[&parent], &format!("Change {branch}"));
        self.move_branch(branch, &oid);
        self.commit_mut(&oid)
    }

    /// Moves a branch to a commit of a real git repository, which is added if it is new.
    pub fn push(&mut self, branch: &str, sha: &str, parents: &[&str]) -> &mut Commit {
        self.next_shas.push_front(sha.into());
        self.new_commit(parents, &format!("Change {branch}"));
        self.move_branch(branch, sha);
        self.commit_mut(sha)
    }

    /// Puts a file into a branch's tip without a new commit, so that nothing falls behind.
    pub fn file(&mut self, branch: &str, path: &str, content: impl AsRef<[u8]>) -> &mut Self {
        let tip = self.branch(branch).tip.clone();
        self.commit_mut(&tip).file(path, content);
        self
    }

    /// Gives a branch's tip the id that it has in a real git repository.
    pub fn set_tip(&mut self, branch: &str, sha: &str) -> &mut Self {
        self.rename_commit(&self.tip(branch), sha);
        self
    }

    /// A branch's classic protection, which is switched on if need be.
    pub fn protect(&mut self, branch: &str) -> &mut Rules {
        self.branch(branch).protection.get_or_insert_default()
    }

    /// A branch's ruleset, which is switched on if need be.
    pub fn ruleset(&mut self, branch: &str) -> &mut Rules {
        self.branch(branch).ruleset.get_or_insert_default()
    }

    /// A branch's merge queue, which is switched on if need be.
    pub fn merge_queue(&mut self, branch: &str) -> &mut Queue {
        self.branch(branch).queue.get_or_insert_default()
    }

    /// Has these checks reported on each new head, once that many requests have seen none.
    pub fn ci(&mut self, after: u64, checks: &[(&str, Conclusion)]) -> &mut Self {
        let checks = checks.iter().map(|&(name, end)| (name.into(), end)).collect();
        self.ci = Some(Ci { checks, after });
        self
    }

    /// Refuses that many merges with "Base branch was modified".
    pub fn base_modified(&mut self, times: usize) -> &mut Self {
        self.merge_refusals.extend(std::iter::repeat_n(BASE_MODIFIED.to_owned(), times));
        self
    }

    /// Joins chained pull requests, bottom first, into a native stack.
    pub fn stack(&mut self, numbers: &[u64]) -> &mut Self {
        let base = self.pull_mut(numbers[0]).base_branch.clone();
        let number = 9001 + self.stacks.len() as u64;
        self.stacks.push(Stack { number, base, pulls: numbers.to_vec() });
        self
    }

    /// Renames or moves the repository. The old name still leads to it.
    pub fn rename(&mut self, full_name: &str) -> &mut Self {
        self.former_names.push(std::mem::replace(&mut self.full_name, full_name.into()));
        self
    }

    /// Gives someone no tie to the repository.
    pub fn stranger(&mut self, login: &str) -> &mut Self {
        self.associations.insert(login.into(), Association::None);
        self
    }
}
