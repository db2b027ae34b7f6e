//! A scratch folder, and commands that see nothing outside it.

use std::env;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;

/// A temporary folder with a scratch home. It is removed when its last clone is dropped.
#[derive(Clone, Debug)]
pub struct Sandbox {
    root: PathBuf,
    _folder: Arc<TempDir>,
}

impl Sandbox {
    /// Makes an empty sandbox.
    pub fn new() -> Self {
        let folder = TempDir::with_prefix("drover-test-").expect("a temporary folder");
        let sandbox = Self {
            root: folder.path().canonicalize().expect("the folder exists"),
            _folder: Arc::new(folder),
        };
        fs::create_dir(sandbox.home()).expect("the sandbox is writable");
        sandbox
    }

    /// The folder itself, with no symbolic link in its path.
    pub fn path(&self) -> &Path {
        &self.root
    }

    /// What commands see as `HOME`.
    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// Writes a file, making its folders, and returns its full path.
    #[track_caller]
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().expect("a file has a folder")).expect("a new folder");
        fs::write(&path, contents).expect("the sandbox is writable");
        path
    }

    /// A command that starts in the sandbox and inherits only `PATH`.
    ///
    /// It has no tokens, proxies or git configuration, and a fixed git identity. `GH_PATH` names a
    /// missing file, so that Drover cannot ask a real `gh` for a token.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env_clear()
            .env("PATH", env::var_os("PATH").unwrap_or_default())
            .env("HOME", self.home())
            .env("TMPDIR", self.home())
            .env("GH_PATH", self.home().join("no-gh"))
            .envs([
                ("GH_NO_UPDATE_NOTIFIER", "1"),
                ("GH_TELEMETRY", "0"),
                ("GIT_AUTHOR_EMAIL", "tester@example.com"),
                ("GIT_AUTHOR_NAME", "Tester"),
                ("GIT_COMMITTER_EMAIL", "tester@example.com"),
                ("GIT_COMMITTER_NAME", "Tester"),
                ("GIT_CONFIG_NOSYSTEM", "1"),
                ("GIT_TERMINAL_PROMPT", "0"),
                ("TZ", "UTC"),
            ]);
        if let Some(outside) = self.root.parent() {
            command.env("GIT_CEILING_DIRECTORIES", outside);
        }
        command
    }
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}
