//! Real git repositories inside a sandbox.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Run, Sandbox};

/// A repository or worktree. Its verbs run `git`, and panic if that fails.
#[derive(Clone, Debug)]
pub struct GitRepo {
    sandbox: Sandbox,
    path: PathBuf,
}

impl GitRepo {
    /// A new repository in the sandbox's folder `name`, on `main` with no commit.
    #[track_caller]
    pub fn init(sandbox: &Sandbox, name: &str) -> Self {
        Self::init_with(sandbox, name, &[])
    }

    /// A new bare repository, to push to.
    #[track_caller]
    pub fn bare(sandbox: &Sandbox, name: &str) -> Self {
        Self::init_with(sandbox, name, &["--bare"])
    }

    /// A new repository, with more options for `git init`.
    #[track_caller]
    fn init_with(sandbox: &Sandbox, name: &str, options: &[&str]) -> Self {
        let mut git = sandbox.command("git");
        Run::of(git.args(["init", "-b", "main"]).args(options).arg(name)).success();
        Self::at(sandbox, name)
    }

    /// A clone of `url` in the sandbox's folder `name`.
    #[track_caller]
    pub fn clone_of(sandbox: &Sandbox, url: &str, name: &str) -> Self {
        Self::clone_with(sandbox, url, name, &[])
    }

    /// A clone, with more options for `git clone`.
    #[track_caller]
    pub fn clone_with(sandbox: &Sandbox, url: &str, name: &str, options: &[&str]) -> Self {
        let mut git = sandbox.command("git");
        Run::of(git.arg("clone").args(options).args([url, name])).success();
        Self::at(sandbox, name)
    }

    /// A repository that already exists at `path`, relative to the sandbox.
    pub fn at(sandbox: &Sandbox, path: impl AsRef<Path>) -> Self {
        Self { sandbox: sandbox.clone(), path: sandbox.path().join(path) }
    }

    /// Its folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its `file://` URL.
    pub fn url(&self) -> String {
        format!("file://{}", self.path.display())
    }

    /// A [sandboxed command](Sandbox::command) that starts in this repository.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.sandbox.command(program);
        command.current_dir(&self.path);
        command
    }

    /// Runs `git` here and returns what it printed, without the final newline.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        Run::of(self.command("git").args(arguments)).success()
    }

    /// Writes a file in the working tree and returns its full path.
    #[track_caller]
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        self.sandbox.write(self.path.join(path), contents)
    }

    /// Writes and commits one file, and returns the commit's id.
    #[track_caller]
    pub fn commit(&self, path: &str, contents: impl AsRef<[u8]>) -> String {
        self.write(path, contents);
        self.git(&["add", "--", path]);
        self.git(&["commit", "-m", &format!("Change {path}")]);
        self.head()
    }

    /// Starts a branch at the current commit and switches to it.
    #[track_caller]
    pub fn branch(&self, name: &str) {
        self.git(&["switch", "--create", name]);
    }

    /// Switches to an existing branch.
    #[track_caller]
    pub fn switch(&self, name: &str) {
        self.git(&["switch", name]);
    }

    /// Adds a worktree on a new branch, in the sandbox's folder `name`.
    #[track_caller]
    pub fn worktree(&self, name: &str, branch: &str) -> Self {
        let worktree = Self::at(&self.sandbox, name);
        let folder = worktree.path.to_string_lossy();
        self.git(&["worktree", "add", "-b", branch, &folder]);
        worktree
    }

    /// Pushes the current branch to `origin` and tracks it.
    #[track_caller]
    pub fn push(&self) {
        self.git(&["push", "--set-upstream", "origin", "HEAD"]);
    }

    /// Fetches from `origin`.
    #[track_caller]
    pub fn fetch(&self) {
        self.git(&["fetch", "origin"]);
    }

    /// The current commit's id.
    #[track_caller]
    pub fn head(&self) -> String {
        self.git(&["rev-parse", "HEAD"])
    }
}
