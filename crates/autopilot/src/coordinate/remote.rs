//! Short texts kept in refs, and swapped atomically on a remote.

use drover_worktree::{Git, GitError};

/// A checkout and one of its remotes.
#[derive(Clone)]
pub(super) struct Remote {
    pub(super) git: Git,
    pub(super) name: String,
}

impl Remote {
    /// The commit that the remote's ref is at.
    pub(super) fn tip(&self, reference: &str) -> Result<Option<String>, GitError> {
        self.git.remote_tips(&self.name, [reference]).map(|[tip]| tip)
    }

    /// The message of a commit that is here.
    pub(super) fn text(&self, commit: &str) -> Result<String, GitError> {
        let object = self.git.call(&["cat-file", "commit", commit]).text()?;
        Ok(object.split_once("\n\n").unwrap_or_default().1.to_owned())
    }

    /// Makes a commit with no files and no parent, also where git has no identity.
    pub(super) fn store(&self, text: &str) -> Result<String, GitError> {
        let nothing = self.git.call(&["mktree"]).text()?;
        let as_drover =
            self.git.call(&["-c", "user.name=Drover", "-c", "user.email=drover@localhost"]);
        as_drover.args(["commit-tree", "--no-gpg-sign", "-m", text, &nothing]).text()
    }

    /// Moves the remote's ref from `old` to `new`, where `None` is no ref.
    pub(super) fn swap(
        &self,
        reference: &str,
        old: Option<&str>,
        new: Option<&str>,
    ) -> Result<(), GitError> {
        let expected = format!("--force-with-lease={reference}:{}", old.unwrap_or_default());
        let change = format!("{}:{reference}", new.unwrap_or_default());
        // It carries no code, and a pre-push hook may run a whole test suite.
        let push =
            self.git.call(&["push", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"]);
        push.args([&expected, "--", &self.name, &change]).text().map(drop)
    }
}
