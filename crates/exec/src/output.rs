//! How a child ended.

use std::borrow::Cow;
use std::io;
use std::process::ExitStatus;
use std::time::Duration;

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

impl Captured {
    /// The bytes as text, with anything that is not UTF-8 replaced.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }
}
