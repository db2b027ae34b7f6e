//! Runs `git` in one folder.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use crate::output::Output;
use crate::run::Exec;

const TIMEOUT: Duration = Duration::from_secs(300);
/// A hook sets these, and they would override the folder.
const LOCATION_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

/// The `git` program, and the folder that it runs in.
#[derive(Clone)]
pub struct Git {
    folder: PathBuf,
    launcher: Arc<dyn Fn() -> Command + Send + Sync>,
    has_tokens: bool,
    check: Check,
}

type Check = Arc<dyn Fn() -> Result<(), GitError> + Send + Sync>;

/// Why `git` gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum GitError {
    /// It did not start, or did not end in time.
    #[error("{reason}")]
    NotRun {
        /// The system's reason.
        reason: String,
    },
    /// It failed.
    #[error("{said}")]
    Failed {
        /// Its exit code, unless a signal ended it.
        code: Option<i32>,
        /// Its own words, on one line.
        said: String,
    },
}

impl Git {
    /// The `git` on the path, run in `folder`.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self::with_launcher(folder, || Command::new("git"))
    }

    /// Like [`new`](Self::new), with the caller's choice of program and environment.
    pub fn with_launcher(
        folder: impl Into<PathBuf>,
        launcher: impl Fn() -> Command + Send + Sync + 'static,
    ) -> Self {
        let (launcher, check) = (Arc::new(launcher), Arc::new(|| Ok(())));
        Self { folder: folder.into(), launcher, has_tokens: true, check }
    }

    /// The folder that it runs in.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The same in another folder.
    pub fn at(&self, folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..self.clone() }
    }

    /// The same, but neither it nor its hooks get a forge token, until it deals with a remote.
    pub fn without_tokens(&self) -> Self {
        Self { has_tokens: false, ..self.clone() }
    }

    /// The same with the forge tokens, which its credential helpers may need.
    pub fn with_tokens(&self) -> Self {
        Self { has_tokens: true, ..self.clone() }
    }

    /// The same, but `check` must pass before each run that gets the tokens.
    pub fn checked_by(
        &self,
        check: impl Fn() -> Result<(), GitError> + Send + Sync + 'static,
    ) -> Self {
        Self { check: Arc::new(check), ..self.clone() }
    }

    /// The same, but running no hook.
    pub fn without_hooks(&self) -> Self {
        self.adjusted(|git| _ = git.args(["-c", "core.hooksPath=/dev/null"]))
    }

    /// The same, with more options or variables for every run.
    pub fn adjusted(&self, adjust: impl Fn(&mut Command) + Send + Sync + 'static) -> Self {
        let inner = self.launcher.clone();
        let launcher = Arc::new(move || {
            let mut command = inner();
            adjust(&mut command);
            command
        });
        Self { launcher, ..self.clone() }
    }

    /// Prepares one run with these arguments.
    pub fn call(&self, arguments: &[&str]) -> Call {
        let mut command = (self.launcher)();
        for variable in LOCATION_VARIABLES {
            command.env_remove(variable);
        }
        command.arg("-C").arg(&self.folder).args(arguments).envs([
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_OPTIONAL_LOCKS", "0"),
            // A replaced commit could make work look landed.
            ("GIT_NO_REPLACE_OBJECTS", "1"),
        ]);
        Call {
            command,
            also_passing: 0,
            input: Vec::new(),
            tokens: self.has_tokens.then(|| self.check.clone()),
        }
    }

    /// The folder that all of the repository's worktrees share.
    pub fn common_folder(&self) -> Result<PathBuf, GitError> {
        self.call(&["rev-parse", "--path-format=absolute", "--git-common-dir"]).path()
    }

    /// The folder in which the repository keeps what belongs to this worktree alone.
    pub fn git_folder(&self) -> Result<PathBuf, GitError> {
        self.call(&["rev-parse", "--absolute-git-dir"]).path()
    }

    /// The commit that `name` stands for, if it is here.
    pub fn commit(&self, name: &str) -> Option<String> {
        let name = format!("{name}^{{commit}}");
        self.call(&["rev-parse", "--verify", "--quiet", "--end-of-options", &name]).text().ok()
    }

    /// Whether `commit` is known to be `tip` or behind it.
    pub fn is_in(&self, commit: &str, tip: &str) -> bool {
        let arguments = ["merge-base", "--is-ancestor", "--end-of-options", commit, tip];
        commit == tip || self.call(&arguments).text().is_ok()
    }

    /// Brings in the commits of a remote's ref, and changes no ref here.
    pub fn fetch_objects(&self, remote: &str, name: &str) -> Result<(), GitError> {
        let quiet = ["fetch", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
        self.with_tokens()
            .call(&quiet)
            .args(["--no-prune", "--refmap=", "--", remote, name])
            .text()
            .map(drop)
    }

    /// Where each of these whole ref names points on a remote, read in one exchange.
    pub fn remote_tips<const N: usize>(
        &self,
        remote: &str,
        names: [&str; N],
    ) -> Result<[Option<String>; N], GitError> {
        let listing = self.with_tokens().call(&["ls-remote", "--", remote]).args(names).text()?;
        let refs = || listing.lines().filter_map(|line| line.split_once('\t'));
        Ok(names.map(|name| refs().find(|(_, it)| *it == name).map(|(tip, _)| tip.to_owned())))
    }
}

/// One run of `git`.
#[must_use]
pub struct Call {
    command: Command,
    also_passing: i32,
    input: Vec<u8>,
    /// Set if it gets the tokens.
    tokens: Option<Check>,
}

impl Call {
    /// Takes this exit code for an answer, not a failure.
    pub fn also_passing(self, code: i32) -> Self {
        Self { also_passing: code, ..self }
    }

    /// Adds arguments.
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    /// Gives it this on its standard input.
    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    /// Sets a variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// What it printed, without the final newline.
    pub fn bytes(mut self) -> Result<Vec<u8>, GitError> {
        let exec =
            Exec::new(&mut self.command, TIMEOUT).stdin(&self.input).output_limit(usize::MAX / 4);
        let exec = match self.tokens {
            Some(check) => check().map(|()| exec.keep_tokens())?,
            None => exec,
        };
        let output = exec.run().map_err(|error| GitError::NotRun { reason: error.to_string() })?;
        if !output.status.success() && output.status.code() != Some(self.also_passing) {
            return Err(complaint(&output));
        }
        let mut bytes = output.stdout.bytes;
        bytes.pop_if(|byte| *byte == b'\n');
        Ok(bytes)
    }

    /// What it printed, as text.
    pub fn text(self) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.bytes()?).into_owned())
    }

    /// The path that it printed.
    pub fn path(self) -> Result<PathBuf, GitError> {
        Ok(OsStr::from_bytes(&self.bytes()?).into())
    }

    /// The records of a command that was given `-z`, as text.
    pub fn names(self) -> Result<Vec<String>, GitError> {
        Ok(self.records()?.iter().map(|it| String::from_utf8_lossy(it).into_owned()).collect())
    }

    /// The records of a command that was given `-z`, as paths.
    pub fn paths(self) -> Result<Vec<PathBuf>, GitError> {
        Ok(self.records()?.iter().map(|it| OsStr::from_bytes(it).into()).collect())
    }

    /// The records of a command that was given `-z`.
    pub fn records(self) -> Result<Vec<Vec<u8>>, GitError> {
        let bytes = self.bytes()?;
        let records = bytes.split(|byte| *byte == 0).filter(|record| !record.is_empty());
        Ok(records.map(<[u8]>::to_vec).collect())
    }
}

/// Git's own words on one line, less the credentials that an address may hold.
fn complaint(output: &Output) -> GitError {
    let stderr = output.stderr.text();
    let lines = stderr.lines().filter(|line| !line.starts_with("hint:")).take(6);
    let words = lines.flat_map(str::split_whitespace).map(|word| {
        match word.split_once("://").zip(word.rsplit_once('@')) {
            Some(((scheme, _), (_, address))) => format!("{scheme}://{address}"),
            None => word.to_owned(),
        }
    });
    let said = words.collect::<Vec<_>>().join(" ");
    let said = if said.is_empty() { format!("git ended with {}", output.status) } else { said };
    GitError::Failed { code: output.status.code(), said }
}
