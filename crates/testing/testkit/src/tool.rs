//! Finds or installs the outside programs that tests use.

use std::fs::{self, File};
use std::io::{self, Write};
use std::panic::Location;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, thread};

use drover_exec::Exec;

/// Names a file to which each skipped test appends one line.
pub const SKIP_LOG_VARIABLE: &str = "DROVER_SKIP_LOG";

const INSTALL_TIMEOUT: Duration = Duration::from_secs(600);

/// An outside program.
#[derive(Clone, Copy, Debug)]
pub enum Tool {
    /// The Gitea server.
    Gitea,
    /// GitHub's command line.
    Gh,
    /// The licence and dependency checker.
    CargoDeny,
    /// The linter of Actions workflows.
    Actionlint,
    /// The linter of shell scripts.
    Shellcheck,
    /// The JSON processor that the action's script uses.
    Jq,
    /// The runner of Actions workflows.
    Act,
}

/// A tool could be neither found nor installed. The message says how to get it.
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "{name} is not available ({reason}); set {variable}, put {name} on PATH, \
     or install micromamba so that it can be fetched from conda-forge",
    name = .tool.name(),
    variable = .tool.variable()
)]
pub struct MissingTool {
    tool: Tool,
    reason: String,
}

impl Tool {
    /// Every tool.
    pub const ALL: [Self; 7] = [
        Self::Gitea,
        Self::Gh,
        Self::CargoDeny,
        Self::Actionlint,
        Self::Shellcheck,
        Self::Jq,
        Self::Act,
    ];

    /// Looks at `<NAME>_BIN`, then PATH, then installs conda-forge's build in the user's cache.
    pub fn find(self) -> Result<PathBuf, MissingTool> {
        static FOUND: [OnceLock<Result<PathBuf, String>>; Tool::ALL.len()] =
            [const { OnceLock::new() }; _];
        let found = FOUND[self as usize].get_or_init(|| self.locate()).clone();
        found.map_err(|reason| MissingTool { tool: self, reason })
    }

    /// Like [`find`](Self::find), but announces that the calling test is skipped.
    ///
    /// Panics instead when `CI` is set.
    #[track_caller]
    pub fn find_or_skip(self) -> Option<PathBuf> {
        let missing = match self.find() {
            Ok(path) => return Some(path),
            Err(missing) => missing,
        };
        assert!(!in_ci(), "CI may not skip a test: {missing}");
        let thread = thread::current();
        let test = thread.name().unwrap_or("a test");
        let line = format!("SKIPPED {test} ({}): {missing}\n", Location::caller());
        // libtest captures `eprintln!`, but not the stream itself.
        let _ = io::stderr().write_all(line.as_bytes());
        if let Some(log) = env::var_os(SKIP_LOG_VARIABLE) {
            let log = File::options().create(true).append(true).open(log);
            log.and_then(|mut log| log.write_all(line.as_bytes()))
                .expect("the skip log is writable");
        }
        None
    }

    fn name(self) -> &'static str {
        match self {
            Self::Gitea => "gitea",
            Self::Gh => "gh",
            Self::CargoDeny => "cargo-deny",
            Self::Actionlint => "actionlint",
            Self::Shellcheck => "shellcheck",
            Self::Jq => "jq",
            Self::Act => "act",
        }
    }

    fn pinned_version(self) -> &'static str {
        match self {
            Self::Gitea => "1.25.5",
            Self::Gh => "2.102.0",
            Self::CargoDeny => "0.19.0",
            Self::Actionlint => "1.7.12",
            Self::Shellcheck => "0.11.0",
            Self::Jq => "1.8.1",
            Self::Act => "0.2.87",
        }
    }

    fn variable(self) -> String {
        format!("{}_BIN", self.name().to_uppercase().replace('-', "_"))
    }

    fn locate(self) -> Result<PathBuf, String> {
        let variable = self.variable();
        let found = match env::var_os(&variable).filter(|value| !value.is_empty()) {
            Some(named) if Path::new(&named).is_file() => named.into(),
            Some(named) => return Err(format!("{variable} is {named:?}, which is not a file")),
            None => match on_path(self.name()) {
                Some(found) => found,
                None => self.install().map_err(|error| error.to_string())?,
            },
        };
        path::absolute(found).map_err(|error| error.to_string())
    }

    fn install(self) -> io::Result<PathBuf> {
        let (name, version) = (self.name(), self.pinned_version());
        let cache = cache_folder()?;
        let prefix = cache.join(format!("{name}-{version}"));
        let program = prefix.join("bin").join(name);
        let receipt = prefix.join("installed");

        fs::create_dir_all(&cache)?;
        let lock = File::create(cache.join("lock"))?;
        lock.lock()?;
        if receipt.exists() && program.exists() {
            return Ok(program);
        }
        let micromamba =
            on_path("micromamba").ok_or_else(|| io::Error::other("micromamba is not on PATH"))?;
        if prefix.exists() {
            // An earlier installation was interrupted.
            fs::remove_dir_all(&prefix)?;
        }
        let notice = format!("installing {name} {version} in {}\n", prefix.display());
        let _ = io::stderr().write_all(notice.as_bytes());
        let mut command = Command::new(micromamba);
        command
            .args(["create", "--yes", "--quiet"])
            .args(["--override-channels", "-c", "conda-forge"])
            .arg("--root-prefix")
            .arg(cache.join("micromamba"))
            .arg("--prefix")
            .arg(&prefix)
            .arg(format!("{name}={version}"));
        let output = Exec::new(&mut command, INSTALL_TIMEOUT).run();
        let output = output.map_err(io::Error::other)?;
        if !output.status.success() {
            let complaint = output.stderr.text();
            let complaint: Vec<_> = complaint.split_whitespace().collect();
            let message = format!("micromamba failed: {}", complaint.join(" "));
            return Err(io::Error::other(message));
        }
        File::create(receipt)?;
        Ok(program)
    }
}

/// Whether `CI` is set, which makes a missing tool a failure.
pub fn in_ci() -> bool {
    env::var_os("CI").is_some_and(|value| !value.is_empty())
}

fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|candidate| candidate.is_file())
}

fn cache_folder() -> io::Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .filter(|folder| folder.is_absolute())
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .ok_or_else(|| io::Error::other("there is no home folder to install it in"))?;
    Ok(cache.join("drover/tools"))
}
