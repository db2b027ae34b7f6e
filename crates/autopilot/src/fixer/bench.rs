//! One pull request's detached worktree.

use std::fs;
use std::path::{Path, PathBuf};

use drover_facts::PrNumber;
use drover_worktree::{Git, GitError};

use crate::{Guard, Stop};

/// Among the notes, it holds the head of a round that has not ended.
const UNDER_WAY: &str = "under-way";

pub(super) struct FixerWorktree {
    /// Runs in the worktree, and never finds a repository above it.
    pub(super) git: Git,
    pub(super) path: PathBuf,
    /// Holds the ledger, outside the worktree so that it cannot be committed.
    pub(super) notes: PathBuf,
    checkout: Git,
    number: PrNumber,
}

impl FixerWorktree {
    /// Hooks are off: in the worktree they could be the pull request's, and our git has the token.
    pub(super) fn new(checkout: &Git, folder: &Path, number: PrNumber) -> Self {
        let path = folder.join(format!("pr-{number}"));
        let checkout = checkout.without_hooks();
        let notes = path.with_extension("notes");
        Self { git: checkout.confined_to(&path), path, notes, checkout, number }
    }

    /// Puts the worktree at `head`. One in good order is used again, for the sake of its builds.
    pub(super) fn open(&self, head: &str) -> Result<(), Stop> {
        self.salvage_killed_round();
        self.rescue(head);
        let is_idle = self.git_folder().is_ok_and(|folder| {
            let under_way = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply"];
            !under_way.iter().any(|name| folder.join(name).exists())
        });
        let is_reused = is_idle
            && self.git.call(&["checkout", "--force", "--detach", head, "--"]).text().is_ok()
            && self.git.call(&["clean", "-ffd"]).text().is_ok();
        if !is_reused {
            self.remove();
            let add = ["worktree", "add", "--force", "--force", "--detach", "--"];
            self.checkout.call(&add).args([&self.path]).args([head]).text()?;
        }
        let _ = fs::remove_dir_all(&self.notes);
        let made = fs::create_dir_all(&self.notes);
        made.and_then(|()| fs::write(self.notes.join(UNDER_WAY), head)).map_err(|error| {
            Stop::new(Guard::GitFailed, format!("cannot make {}: {error}", self.notes.display()))
        })
    }

    /// Marks the round as over, so that what it made is no longer taken for a killed one's.
    pub(super) fn close(&self) {
        let _ = fs::remove_file(self.notes.join(UNDER_WAY));
    }

    /// Keeps the commits and edits of a round that never ended.
    pub(super) fn salvage_killed_round(&self) {
        if let Ok(head) = fs::read_to_string(self.notes.join(UNDER_WAY)) {
            self.salvage(&head, true);
        }
    }

    pub(super) fn remove(&self) {
        let remove = self.checkout.call(&["worktree", "remove", "--force", "--force", "--"]);
        // Each of these fails when there is nothing to remove.
        let _ = remove.args([&self.path]).text();
        let _ = fs::remove_dir_all(&self.path);
        let _ = fs::remove_dir_all(&self.notes);
    }

    pub(super) fn tip(&self) -> Result<String, GitError> {
        self.git.call(&["rev-parse", "--verify", "HEAD"]).text()
    }

    pub(super) fn git_folder(&self) -> Result<PathBuf, GitError> {
        self.git.call(&["rev-parse", "--absolute-git-dir"]).path()
    }

    pub(super) fn objects(&self) -> Result<PathBuf, GitError> {
        self.git.call(&["rev-parse", "--path-format=absolute", "--git-path", "objects"]).path()
    }

    /// Merges `base` in. If any paths conflict, it gives them and leaves the merge under way.
    pub(super) fn merge(&self, base: &str, name: &str) -> Result<Vec<String>, GitError> {
        let merge = ["-c", "rerere.enabled=false", "merge", "--no-ff", "--no-edit", "--commit"];
        let merged = self.git.call(&merge).args(["-m", &format!("Merge {name}"), base]).text();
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
    pub(super) fn salvage(&self, head: &str, with_edits: bool) -> Option<String> {
        let mut tip = self.tip().ok()?;
        if with_edits && self.uncommitted().is_ok_and(|paths| !paths.is_empty()) {
            tip = self.snapshot(&tip).unwrap_or(tip);
        }
        let _ = self.git.call(&["merge", "--abort"]).text();
        (!self.git.is_in(&tip, head)).then(|| self.keep(&tip))?
    }

    pub(super) fn keep(&self, commit: &str) -> Option<String> {
        let name = format!("refs/drover/kept/{}/{commit}", self.number);
        self.checkout.call(&["update-ref", &name, commit]).text().ok().map(|_| name)
    }

    /// Keeps the commits of a round that was killed, which only the worktree still points to.
    fn rescue(&self, head: &str) {
        let Ok(tip) = self.tip() else { return };
        let holders = self.checkout.call(&["for-each-ref", "--count=1", "--contains", &tip]);
        if !self.git.is_in(&tip, head) && holders.text().is_ok_and(|it| it.is_empty()) {
            self.keep(&tip);
        }
    }

    fn snapshot(&self, parent: &str) -> Result<String, GitError> {
        self.git.call(&["add", "--all"]).text()?;
        let tree = self.git.call(&["write-tree"]).text()?;
        let message = "Keep what the fixer left uncommitted";
        self.git.call(&["commit-tree", "--no-gpg-sign", "-p", parent, "-m", message, &tree]).text()
    }
}
