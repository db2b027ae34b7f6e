//! Running a command to its end, and waiting for a condition.

use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use drover_exec::Exec;

const RUN_TIMEOUT: Duration = Duration::from_mins(10);
const CONDITION_TIMEOUT: Duration = Duration::from_mins(2);
const CONDITION_INTERVAL: Duration = Duration::from_millis(50);

/// How a command ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// The exit code.
    pub code: i32,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
}

impl Run {
    /// Runs `command` with no input. Panics if it hangs or dies of a signal.
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        Self::with_stdin(command, "")
    }

    /// Runs `command` with this standard input.
    #[track_caller]
    pub fn with_stdin(command: &mut Command, stdin: impl AsRef<[u8]>) -> Self {
        let exec = Exec::new(command, RUN_TIMEOUT).keep_tokens();
        let output = match exec.stdin(stdin.as_ref()).run() {
            Ok(output) => output,
            Err(error) => panic!("{error}: {error:?}"),
        };
        let stderr = output.stderr.text().into_owned();
        let Some(code) = output.status.code() else {
            panic!("{command:?} ended with {}: {stderr}", output.status);
        };
        Self { code, stdout: output.stdout.text().into_owned(), stderr }
    }

    /// Asserts exit code 0, and returns standard output without trailing white space.
    #[track_caller]
    pub fn success(&self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self.stdout.trim_end().to_owned()
    }
}

/// Waits until `condition` holds. After a minute it panics, naming `what` it waited for.
#[track_caller]
pub fn eventually(what: &str, condition: impl FnMut() -> bool) {
    assert!(holds_in_time(condition), "gave up after {CONDITION_TIMEOUT:?} waiting until {what}");
}

pub(crate) fn holds_in_time(mut condition: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while !condition() {
        if started.elapsed() > CONDITION_TIMEOUT {
            return false;
        }
        thread::sleep(CONDITION_INTERVAL);
    }
    true
}
