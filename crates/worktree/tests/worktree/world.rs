//! A clone, its remote, and a forge that merges by hand.

use std::cell::RefCell;
use std::path::Path;

use drover_testkit::{GitRepo, Sandbox};
use drover_worktree::Git;
use drover_worktree::teardown::{
    self, Merged, Pulls, Reason, TeardownReport, TeardownRequest, Unanswered,
};

pub(crate) struct World {
    pub(crate) sandbox: Sandbox,
    pub(crate) main: GitRepo,
    /// The forge's own clone.
    pub(crate) forge: GitRepo,
    merged: RefCell<Vec<(String, Merged)>>,
    pub(crate) open_bases: Result<Vec<&'static str>, String>,
    pub(crate) lasting: Vec<&'static str>,
    pub(crate) search_is_down: bool,
    /// Runs when the forge is asked about a base, which is late in a survey.
    pub(crate) meanwhile: Box<dyn Fn()>,
}

impl World {
    pub(crate) fn new() -> Self {
        let sandbox = Sandbox::new();
        let origin = GitRepo::bare(&sandbox, "origin");
        let forge = GitRepo::clone_of(&sandbox, &origin.url(), "forge");
        forge.commit("README", "hello");
        forge.push();
        Self {
            main: GitRepo::clone_of(&sandbox, &origin.url(), "main"),
            sandbox,
            forge,
            merged: RefCell::default(),
            open_bases: Ok(Vec::new()),
            lasting: Vec::new(),
            search_is_down: false,
            meanwhile: Box::new(|| {}),
        }
    }

    /// A worktree and branch called `name`, with one pushed commit.
    pub(crate) fn pushed(&self, name: &str) -> GitRepo {
        let worktree = self.main.worktree(name, name);
        worktree.commit(name, name);
        worktree.push();
        worktree
    }

    pub(crate) fn landed(&self, name: &str) -> GitRepo {
        let worktree = self.pushed(name);
        self.squash(name, "main");
        worktree
    }

    /// A landed branch with no worktree.
    pub(crate) fn landed_branch(&self, name: &str) {
        self.landed(name);
        self.main.git(&["worktree", "remove", &format!("../{name}")]);
    }

    /// Squashes `branch` into `base`, and deletes it from the remote.
    pub(crate) fn squash(&self, branch: &str, base: &str) -> Merged {
        let forge = &self.forge;
        forge.fetch();
        let mut pull = Merged {
            number: self.merged.borrow().len() as u32 + 1,
            head: forge.git(&["rev-parse", &format!("origin/{branch}")]),
            base: base.to_owned(),
            ..Merged::default()
        };
        forge.git(&["switch", "-C", base, &format!("origin/{base}")]);
        forge.git(&["merge", "--squash", &pull.head]);
        forge.git(&["commit", "-m", "Squashed"]);
        pull.merge_commit = Some(forge.head());
        let keep_head = format!("{}:refs/pull/{}/head", pull.head, pull.number);
        forge.git(&["push", "origin", base, &keep_head, &format!(":{branch}")]);
        self.merged.borrow_mut().push((branch.to_owned(), pull.clone()));
        pull
    }

    /// Somebody else pushes to the default branch.
    pub(crate) fn advance(&self, path: &str, contents: &str) -> String {
        let commit = self.forge.commit(path, contents);
        self.forge.push();
        commit
    }

    pub(crate) fn git_in(&self, folder: &Path) -> Git {
        let sandbox = self.sandbox.clone();
        Git::with_launcher(folder, move || sandbox.command("git"))
    }

    pub(crate) fn run(&self, ask: impl FnOnce(&mut TeardownRequest)) -> TeardownReport {
        let mut request = TeardownRequest::default();
        ask(&mut request);
        teardown::run(&self.git_in(self.main.path()), &request, self).unwrap()
    }

    pub(crate) fn sweep(&self) -> TeardownReport {
        self.run(|request| request.sweep = true)
    }

    pub(crate) fn branches(&self) -> String {
        self.main.git(&["branch", "--format=%(refname:short)"]).replace('\n', " ")
    }
}

impl Pulls for World {
    fn merged(&self, branch: Option<&str>, tip: &str) -> Result<Vec<Merged>, Unanswered> {
        if self.search_is_down {
            return Err("down".into());
        }
        let merged = self.merged.borrow();
        let found = merged.iter().filter(|(name, pull)| branch == Some(name) || pull.head == tip);
        Ok(found.map(|(_, pull)| pull.clone()).collect())
    }

    fn is_lasting(&self, branch: &str) -> bool {
        self.lasting.contains(&branch)
    }

    fn is_open_base(&self, branch: &str) -> Result<bool, Unanswered> {
        (self.meanwhile)();
        Ok(self.open_bases.clone()?.contains(&branch))
    }
}

/// What was held, by the last part of its name.
pub(crate) fn held(report: &TeardownReport) -> Vec<(&str, Reason)> {
    let mut held: Vec<_> =
        report.held.iter().map(|it| (it.name.rsplit('/').next().unwrap(), it.reason)).collect();
    held.sort_by_key(|(name, _)| *name);
    held
}
