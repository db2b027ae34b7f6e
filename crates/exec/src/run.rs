//! One run of a command.

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::group::Group;
use crate::output::{Error, Output};
use crate::tokens::withhold_tokens;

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

    /// Leaves the forge tokens in place. Meant for `git`, whose credential helpers use them.
    pub fn keep_tokens(mut self) -> Self {
        self.keep_tokens = true;
        self
    }

    /// Ends the child's group when the child ends, and also if this process is killed outright.
    /// It costs one more process.
    pub fn tethered(mut self) -> Self {
        self.is_tethered = true;
        self
    }

    /// Runs the child. At the deadline its group gets TERM, and two seconds later KILL.
    pub fn run(self) -> Result<Output, Error> {
        if !self.keep_tokens {
            withhold_tokens(self.command);
        }
        self.command
            .stdin(self.stdin.map_or_else(Stdio::null, |_| Stdio::piped()))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());

        let program = self.command.get_program().to_string_lossy().into_owned();
        let mut group = match Group::spawn(self.command) {
            Ok(group) => group,
            Err(source) => return Err(Error::Spawn { program, source }),
        };
        let _tether = self.is_tethered.then(|| group.tether());
        let input = self.stdin.unwrap_or_default();
        match group.supervise(input, self.timeout, self.output_limit) {
            Ok((Some(status), [stdout, stderr])) => Ok(Output { status, stdout, stderr }),
            Ok((None, [stdout, stderr])) => {
                Err(Error::TimedOut { program, timeout: self.timeout, stdout, stderr })
            }
            Err(source) => Err(Error::Io { program, source }),
        }
    }
}
