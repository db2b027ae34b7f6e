//! The repository in which one pull request is worked on.
//!
//! It reads the objects of the user's clone, and has hooks, settings and refs of its own, made
//! afresh for each round. So what a round leaves in them goes nowhere. Its working files stay, for
//! the sake of their builds.

use std::path::PathBuf;
use std::{fs, io};

use drover_facts::PrNumber;
use drover_worktree::objects::as_drover;
use drover_worktree::seal::Seal;
use drover_worktree::{Git, GitError};

use super::environment::{LEDGER, Surroundings};
use super::furnish::furnish;
use super::setup::Setup;
use crate::stop::{Guard, Stop};

/// Among the notes, it holds the head of a round that has not ended.
const UNDER_WAY: &str = "under-way";

pub(super) struct FixerRepo {
    /// Runs there with no hook, token or model key.
    pub(super) git: Git,
    pub(super) path: PathBuf,
    pub(super) git_folder: PathBuf,
    /// Holds the ledger, outside the working tree so that it cannot be committed.
    pub(super) notes: PathBuf,
    pub(super) surroundings: Surroundings,
    /// The user's clone, where we run no hook during a round.
    pub(super) clone: Git,
    /// The same as the user has it, which shows where its hooks are.
    hooked: Git,
    number: PrNumber,
}

impl FixerRepo {
    pub(super) fn new(clone: &Git, setup: &Setup, number: PrNumber) -> Result<Self, GitError> {
        let path = setup.folder.join(format!("pr-{number}"));
        let (git_folder, notes) = (path.with_extension("git"), path.with_extension("notes"));
        let surroundings = Surroundings::new(clone, &setup.environment, &path, &notes)?;
        let (around, places) = (surroundings.clone(), [git_folder.clone(), path.clone()]);
        let git = Git::with_launcher(&path, move || {
            let mut git = around.without_model_keys(&["git"]);
            git.arg("--git-dir").arg(&places[0]).arg("--work-tree").arg(&places[1]);
            git.args(["-c", "core.fsmonitor=false", "-c", "gc.auto=0"]);
            git
        });
        let git = git.without_tokens().without_hooks();
        let (hooked, clone) = (clone.clone(), clone.without_hooks());
        Ok(Self { git, path, git_folder, notes, surroundings, clone, hooked, number })
    }

    /// Runs `work`, and then undoes whatever was done to the hooks and settings of the user's clone.
    pub(super) fn sealed<T>(
        &self,
        work: impl FnOnce() -> T,
    ) -> Result<(T, Result<(), Stop>), Stop> {
        let seal = Seal::set(&self.hooked, &format!("pr-{}", self.number))?;
        Ok((work(), seal.lift().map_err(Stop::from)))
    }

    /// Makes the repository anew, at `head`.
    pub(super) fn open(&self, head: &str, remote: &str) -> Result<(), Stop> {
        let failed = |error: io::Error| {
            Stop::new(Guard::GitFailed, format!("cannot make {}: {error}", self.path.display()))
        };
        self.salvage_killed_round().map_err(failed)?;
        self.forget();
        fs::create_dir_all(&self.path)
            .and_then(|()| fs::create_dir(&self.notes))
            .map_err(failed)?;
        furnish(&self.clone, remote, &self.git, &self.git_folder).map_err(failed)?;
        self.fetch_files(head, remote)?;
        self.git.call(&["update-ref", "--no-deref", "HEAD", head]).text()?;
        // The first spares the files that are already right, so that they are not built again.
        for step in [&["reset"][..], &["reset", "--hard"], &["clean", "-ffd"]] {
            self.git.call(step).text()?;
        }
        fs::write(self.notes.join(UNDER_WAY), head).map_err(failed)
    }

    /// Has a partial clone fetch the files of `commit`, which this repository cannot do.
    pub(super) fn fetch_files(&self, commit: &str, remote: &str) -> Result<(), GitError> {
        if self.clone.call(&["config", &format!("remote.{remote}.promisor")]).text().is_ok() {
            let nothing = self.clone.call(&["mktree"]).text()?;
            self.clone.call(&["diff-tree", "-r", "--shortstat", &nothing, commit, "--"]).text()?;
        }
        Ok(())
    }

    /// Marks the round as over, so that what it made is no longer taken for a killed one's.
    pub(super) fn close(&self) {
        _ = fs::remove_file(self.notes.join(UNDER_WAY));
    }

    /// Removes it all, once the work of a killed round is safe.
    pub(super) fn remove(&self) {
        let is_safe = !self.notes.join(UNDER_WAY).exists()
            || matches!(self.sealed(|| self.salvage_killed_round()), Ok((Ok(()), _)));
        if is_safe {
            self.forget();
            _ = fs::remove_dir_all(&self.path);
        }
    }

    /// Each of these fails when there is nothing to remove.
    fn forget(&self) {
        // Version 0.1 made a worktree of the clone here.
        if self.path.exists() && !self.git_folder.exists() {
            let remove = self.clone.call(&["worktree", "remove", "--force", "--force", "--"]);
            _ = remove.args([&self.path]).text();
        }
        for path in [&self.git_folder, &self.notes, &self.path.join(".git")] {
            _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
        }
    }

    /// Keeps the commits and edits of a round that never ended: under a ref, or else in their folder.
    fn salvage_killed_round(&self) -> io::Result<()> {
        let Ok(head) = fs::read_to_string(self.notes.join(UNDER_WAY)) else { return Ok(()) };
        if self.path.exists() && self.salvage(&head, true).is_err() {
            let places = (1..).map(|count| self.path.with_extension(format!("kept-{count}")));
            let aside = places.into_iter().find(|it| !it.exists()).unwrap_or_default();
            fs::rename(&self.path, &aside)?;
            _ = fs::remove_file(aside.join(".git"));
            _ = fs::rename(&self.git_folder, aside.join(".git"));
        }
        Ok(())
    }

    pub(super) fn ledger(&self) -> PathBuf {
        self.notes.join(LEDGER)
    }

    /// Its last commit, which is then in the user's clone too.
    pub(super) fn tip(&self) -> Result<String, GitError> {
        self.bring(self.git.call(&["rev-parse", "--verify", "HEAD"]).text()?)
    }

    fn bring(&self, commit: String) -> Result<String, GitError> {
        let direct = ["-c", "protocol.file.allow=always", "-c", "protocol.version=2", "fetch"];
        let quiet =
            ["--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
        let fetch = self.clone.without_tokens().call(&direct).args(quiet).args(["--"]);
        fetch.args([&self.git_folder]).args([&commit]).text().map(|_| commit)
    }

    /// Merges `base` in. If any paths conflict, it gives them and leaves the merge under way.
    pub(super) fn merge(&self, base: &str, message: &str) -> Result<Vec<String>, GitError> {
        let merge = ["-c", "rerere.enabled=false", "merge", "--no-ff", "--no-edit", "--commit"];
        let merged = self.git.call(&merge).args(["-m", message, base]).text();
        let conflicts = self.unmerged()?;
        if conflicts.is_empty() { merged.map(|_| conflicts) } else { Ok(conflicts) }
    }

    pub(super) fn unmerged(&self) -> Result<Vec<String>, GitError> {
        self.git.call(&["diff", "--name-only", "--diff-filter=U", "-z"]).names()
    }

    pub(super) fn uncommitted(&self) -> Result<Vec<String>, GitError> {
        let status = ["status", "--porcelain", "--no-renames", "--untracked-files=normal", "-z"];
        let entries = self.git.call(&status).names()?;
        Ok(entries.iter().filter_map(|entry| Some(entry.get(3..)?.to_owned())).collect())
    }

    /// After a stop, keeps whatever was made since `head` and aborts a merge. Edits that a fixer
    /// left uncommitted become one more commit.
    pub(super) fn salvage(&self, head: &str, with_edits: bool) -> Result<Option<String>, GitError> {
        let mut tip = self.tip()?;
        if with_edits && !self.uncommitted()?.is_empty() {
            tip = self.snapshot(&tip)?;
        }
        _ = self.git.call(&["merge", "--abort"]).text();
        (!self.clone.is_in(&tip, head)).then(|| self.keep(&tip)).transpose()
    }

    /// Puts a commit of the user's clone under a ref, and gives that.
    pub(super) fn keep(&self, commit: &str) -> Result<String, GitError> {
        let commit = self.clone.call(&["rev-parse", "--verify", commit]).text()?;
        let name = format!("refs/drover/kept/{}/{commit}", self.number);
        self.clone.call(&["update-ref", &name, &commit]).text().map(|_| name)
    }

    /// It has an index of its own, since a git that was killed leaves the real one locked.
    fn snapshot(&self, parent: &str) -> Result<String, GitError> {
        let index = self.git_folder.join("snapshot");
        _ = fs::remove_file(index.with_extension("lock"));
        let staged = |step: &[&str]| self.git.call(step).env("GIT_INDEX_FILE", &index).text();
        staged(&["read-tree", parent])?;
        staged(&["add", "--all"])?;
        let (tree, message) = (staged(&["write-tree"])?, "Keep what the fixer left uncommitted");
        let commit =
            as_drover(&self.git).call(&["commit-tree", "-p", parent, "-m", message, &tree]);
        self.bring(commit.text()?)
    }
}
