//! Child processes with deadlines.
//!
//! [`Exec`] runs a [`Command`] to its end and returns its [`Output`]. The child leads a process
//! group of its own, so a deadline also ends whatever it started. For the same reason it cannot
//! prompt on the terminal, and Ctrl-C reaches it only through [`end_children_on_signal`]. It gets
//! no forge token unless the caller says so.
//!
//! ```
//! use std::process::Command;
//! use std::time::Duration;
//!
//! let output = drover_exec::Exec::new(&mut Command::new("sort"), Duration::from_secs(30))
//!     .stdin(b"b\na\n")
//!     .run()?;
//! assert_eq!(output.stdout.text(), "a\nb\n");
//! # Ok::<(), drover_exec::Error>(())
//! ```

mod group;
mod pipes;
mod signals;
mod tether;

use std::borrow::Cow;
use std::io;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use group::{Ending, Group};
pub use signals::end_children_on_signal;

/// Every environment variable that may hold a forge token.
pub const TOKEN_VARIABLES: &[&str] = &[
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITEA_TOKEN",
    "FORGEJO_TOKEN",
];

const DEFAULT_OUTPUT_LIMIT: usize = 16 << 20;

/// One run of a command.
#[must_use = "nothing happens until `run` is called"]
pub struct Exec<'a> {
    command: &'a mut Command,
    timeout: Duration,
    stdin: Option<&'a [u8]>,
    output_limit: usize,
    keep_tokens: bool,
    is_tethered: bool,
}

/// What a child that ended in time left behind.
#[derive(Debug)]
pub struct Output {
    /// How it ended. A failing status is not an [`Error`].
    pub status: ExitStatus,
    /// Its standard output.
    pub stdout: Captured,
    /// Its standard error.
    pub stderr: Captured,
}

/// What a child wrote to one stream.
#[derive(Debug)]
pub struct Captured {
    /// All of it, or its end if it passed the limit.
    pub bytes: Vec<u8>,
    /// Whether the beginning was dropped.
    pub truncated: bool,
}

/// Why a child gave no [`Output`].
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It never started.
    #[error("cannot run {program}; check that it is installed and on PATH")]
    Spawn {
        /// The program's name.
        program: String,
        /// The system's reason.
        source: io::Error,
    },
    /// It passed its deadline, and its group was ended.
    #[error("{program} did not finish within {timeout:?} and was stopped")]
    TimedOut {
        /// The program's name.
        program: String,
        /// The time that it had.
        timeout: Duration,
        /// Its standard output so far.
        stdout: Captured,
        /// Its standard error so far.
        stderr: Captured,
    },
    /// Its pipes or its status could not be read, and its group was ended.
    #[error("lost contact with {program}")]
    Io {
        /// The program's name.
        program: String,
        /// The system's reason.
        source: io::Error,
    },
}

impl<'a> Exec<'a> {
    /// Prepares to run `command` for at most `timeout`, with an empty standard input.
    pub fn new(command: &'a mut Command, timeout: Duration) -> Self {
        Self {
            command,
            timeout,
            stdin: None,
            output_limit: DEFAULT_OUTPUT_LIMIT,
            keep_tokens: false,
            is_tethered: false,
        }
    }

    /// Gives the child these bytes as its standard input.
    pub fn stdin(mut self, bytes: &'a [u8]) -> Self {
        self.stdin = Some(bytes);
        self
    }

    /// Keeps only the last `bytes` of each stream. The default is 16 MiB.
    pub fn output_limit(mut self, bytes: usize) -> Self {
        self.output_limit = bytes;
        self
    }

    /// Leaves the [`TOKEN_VARIABLES`] in place. Meant for `git`, whose credential helpers use them.
    pub fn keep_tokens(mut self) -> Self {
        self.keep_tokens = true;
        self
    }

    /// Ends the child's group even if this process is killed outright. It costs one more process.
    pub fn tethered(mut self) -> Self {
        self.is_tethered = true;
        self
    }

    /// Runs the child. At the deadline its group gets TERM, and two seconds later KILL.
    pub fn run(self) -> Result<Output, Error> {
        if !self.keep_tokens {
            for variable in TOKEN_VARIABLES {
                self.command.env_remove(variable);
            }
        }
        self.command
            .stdin(self.stdin.map_or_else(Stdio::null, |_| Stdio::piped()))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());

        let program = self.command.get_program().to_string_lossy().into_owned();
        let group = match Group::spawn(self.command) {
            Ok(group) => group,
            Err(source) => return Err(Error::Spawn { program, source }),
        };
        let _tether = self.is_tethered.then(|| group.tether());
        let input = self.stdin.unwrap_or_default();
        match group.supervise(input, self.timeout, self.output_limit) {
            Ok(Ending::Exited(output)) => Ok(output),
            Ok(Ending::Stopped { stdout, stderr }) => {
                Err(Error::TimedOut { program, timeout: self.timeout, stdout, stderr })
            }
            Err(source) => Err(Error::Io { program, source }),
        }
    }
}

impl Captured {
    /// The bytes as text, with anything that is not UTF-8 replaced.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }
}
