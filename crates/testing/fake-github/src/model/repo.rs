//! Repositories.

use std::collections::{BTreeMap, VecDeque};

use super::{
    Association, AsyncMerge, Branch, Ci, Clock, Commit, GHOST, MergeMethod, Permission, PrState,
    PullRequest, Task, bot_name,
};

/// A repository, with its commits and pull requests.
#[derive(Debug)]
pub struct Repo {
    /// The database id.
    pub id: u64,
    /// `owner/name`.
    pub full_name: String,
    /// Earlier names, which still lead here.
    pub former_names: Vec<String>,
    /// The default branch.
    pub default_branch: String,
    /// The branches, by name.
    pub branches: BTreeMap<String, Branch>,
    /// The commits, by id.
    pub commits: BTreeMap<String, Commit>,
    /// Ids for the next commits to take, whoever makes them, in place of invented ones.
    pub next_shas: VecDeque<String>,
    /// The pull requests, by number.
    pub pulls: BTreeMap<u64, PullRequest>,
    /// The native stacks.
    pub stacks: Vec<Stack>,
    /// Whether the stack endpoints exist.
    pub stacks_enabled: bool,
    /// The merge methods that are allowed; all three at first.
    pub merge_methods: Vec<MergeMethod>,
    /// Whether a merge deletes its branch.
    pub delete_branch_on_merge: bool,
    /// The caller's permission; `Write` at first.
    pub permission: Permission,
    /// Authors' ties. Any other person is a `Member`, and any bot `None`.
    pub associations: BTreeMap<String, Association>,
    /// Other accounts' roles. Without one, a member or collaborator may write.
    pub roles: BTreeMap<String, Permission>,
    /// Whether it is private.
    pub private: bool,
    /// Whether it is archived.
    pub archived: bool,
    /// A free private repository, whose REST rules answer 403 "Upgrade to GitHub Pro".
    pub free_plan: bool,
    /// Actions variables.
    pub variables: BTreeMap<String, String>,
    /// Whether the caller may merge past protection rules and the queue.
    pub bypass: bool,
    /// Messages with which the next merges are refused, though nothing else is wrong.
    pub merge_refusals: VecDeque<String>,
    /// How many requests go by before a branch update or an asynchronous merge happens; 1 at first.
    pub background_delay: u64,
    /// What reports checks on new heads. Without it they have none.
    pub ci: Option<Ci>,
    pub(crate) async_merges: Vec<AsyncMerge>,
    /// Background work, each with the number of requests that it still waits for.
    pub(crate) tasks: Vec<(u64, Task)>,
    pub(crate) clock: Clock,
}

/// A native stack.
#[derive(Clone, Debug)]
pub struct Stack {
    /// Its number.
    pub number: u64,
    /// The branch that it lands on.
    pub base: String,
    /// Its pull requests, bottom first.
    pub pulls: Vec<u64>,
}

impl Repo {
    pub(crate) fn new(id: u64, full_name: &str, clock: Clock) -> Self {
        assert!(full_name.contains('/'), "{full_name} is not OWNER/NAME");
        let mut repo = Self {
            id,
            full_name: full_name.into(),
            former_names: Vec::new(),
            default_branch: "main".into(),
            branches: BTreeMap::new(),
            commits: BTreeMap::new(),
            next_shas: VecDeque::new(),
            pulls: BTreeMap::new(),
            stacks: Vec::new(),
            stacks_enabled: true,
            merge_methods: vec![MergeMethod::Merge, MergeMethod::Squash, MergeMethod::Rebase],
            delete_branch_on_merge: false,
            permission: Permission::Write,
            associations: BTreeMap::new(),
            roles: BTreeMap::new(),
            private: false,
            archived: false,
            free_plan: false,
            variables: BTreeMap::new(),
            bypass: false,
            merge_refusals: VecDeque::new(),
            background_delay: 1,
            ci: None,
            async_merges: Vec::new(),
            tasks: Vec::new(),
            clock,
        };
        let root = repo.new_commit(&[], "Initial commit");
        repo.branches.insert("main".into(), Branch::at(&root));
        repo
    }

    /// The owner's login.
    pub fn owner(&self) -> &str {
        self.full_name.split_once('/').map_or("", |(owner, _)| owner)
    }

    /// The name without the owner.
    pub fn name(&self) -> &str {
        self.full_name.split_once('/').map_or("", |(_, name)| name)
    }

    pub(crate) fn association(&self, login: &str) -> Association {
        match self.associations.get(login) {
            Some(association) => *association,
            None if login == GHOST || bot_name(login).is_some() => Association::None,
            None if login == self.owner() => Association::Owner,
            None => Association::Member,
        }
    }

    pub(crate) fn is_writer(&self, login: &str) -> bool {
        self.association(login) <= Association::Collaborator
    }

    pub(crate) fn can_write(&self) -> bool {
        self.permission >= Permission::Write && !self.archived
    }

    pub(crate) fn stack_of(&self, number: u64) -> Option<&Stack> {
        self.stacks.iter().find(|stack| stack.pulls.contains(&number))
    }

    pub(crate) fn pull_mut(&mut self, number: u64) -> &mut PullRequest {
        self.pulls.get_mut(&number).unwrap_or_else(|| panic!("there is no pull request {number}"))
    }

    /// The numbers of the open pull requests that `wanted` picks.
    pub(crate) fn open_numbers(&self, wanted: impl Fn(&PullRequest) -> bool) -> Vec<u64> {
        let open = self.pulls.values().filter(|pull| pull.state == PrState::Open);
        open.filter(|pull| wanted(pull)).map(|pull| pull.number).collect()
    }
}
