//! Runs a fixer or a verify command to its end.

use std::process::Command;
use std::time::Duration;

use drover_exec::{Captured, Error, Exec, redacted};
use drover_facts::one_line;

const OUTPUT_KEPT: usize = 1 << 20;
const LINES_QUOTED: usize = 10;
const LINE_WIDTH: usize = 200;

/// How a command ended, and the end of what it printed.
#[derive(Debug, Default)]
pub(super) struct Ran {
    pub(super) failure: Option<Failure>,
    pub(super) stdout: String,
    pub(super) stderr: String,
}

/// Each completes a sentence that begins with the command's name.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("failed ({0})")]
    Exited(std::process::ExitStatus),
    #[error("was stopped after {0:?}")]
    TimedOut(Duration),
    #[error("did not run: {0}")]
    NotRun(Error),
}

/// What it printed goes on to reports and logs, so `secrets` are struck from it here.
pub(super) fn run(
    mut command: Command,
    input: &[u8],
    deadline: Duration,
    secrets: &[String],
) -> Ran {
    let ran = |failure, stdout: Captured, stderr: Captured| Ran {
        failure,
        stdout: redacted(&stdout.text(), secrets),
        stderr: redacted(&stderr.text(), secrets),
    };
    // Left running, it would share its folder with the next round.
    let exec = Exec::new(&mut command, deadline).tethered();
    match exec.stdin(input).output_limit(OUTPUT_KEPT).run() {
        Ok(it) if it.status.success() => ran(None, it.stdout, it.stderr),
        Ok(it) => ran(Some(Failure::Exited(it.status)), it.stdout, it.stderr),
        Err(Error::TimedOut { stdout, stderr, .. }) => {
            ran(Some(Failure::TimedOut(deadline)), stdout, stderr)
        }
        Err(error) => Ran { failure: Some(Failure::NotRun(error)), ..Ran::default() },
    }
}

impl Ran {
    /// How it failed, if it did, with `cause` or else its last words.
    pub(super) fn complaint(&self, cause: Option<&str>) -> Option<String> {
        let failure = self.failure.as_ref()?;
        Some(match cause.map_or_else(|| self.last_words(), cut) {
            words if words.is_empty() => failure.to_string(),
            words => format!("{failure}, saying: {words}"),
        })
    }

    pub(super) fn transcript(&self) -> String {
        let streams = [&self.stderr, &self.stdout].map(|stream| stream.trim_end());
        streams.join("\n").trim_matches('\n').to_owned()
    }

    pub(super) fn last_words(&self) -> String {
        let mut said = Vec::new();
        for stream in [&self.stderr, &self.stdout] {
            let lines = stream.lines().rev().map(cut).filter(|line| !line.is_empty());
            said.extend(lines.take(LINES_QUOTED));
        }
        said.reverse();
        said.join(" | ")
    }
}

pub(super) fn cut(line: &str) -> String {
    one_line(line).chars().take(LINE_WIDTH).collect()
}
