//! A command of the user's that takes a text and may give one.

use std::ffi::OsString;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use drover_config::CommandLine;
use drover_exec::Exec;

/// What a comment can hold, less its marker.
const LONGEST_OUTPUT: usize = 60_000;

/// A command that is run exactly as given, with no shell and no forge token.
#[derive(Debug, Clone)]
pub struct UserCommand {
    /// The program and its arguments.
    pub line: CommandLine,
    /// Its variables, from which the tokens are taken out.
    pub environment: Vec<(OsString, OsString)>,
    /// When it is stopped.
    pub deadline: Duration,
}

/// A [`UserCommand`] did not do its job.
#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    /// It could not be started, or ran out of time.
    #[error(transparent)]
    Exec(#[from] drover_exec::Error),
    /// This program failed.
    #[error("{0} ended with {1}")]
    Failed(String, ExitStatus),
    /// What it printed cannot be posted.
    #[error("it must print from 1 to {LONGEST_OUTPUT} bytes")]
    Unfit,
}

impl UserCommand {
    /// Gives what it prints.
    pub(crate) fn run(&self, input: &str, more: &[(&str, String)]) -> Result<String, CommandError> {
        let mut words = self.line.argv().iter();
        let program = words.next().cloned().unwrap_or_default();
        let mut command = Command::new(&program);
        command.args(words).env_clear().envs(self.environment.clone()).envs(more.to_vec());
        let output = Exec::new(&mut command, self.deadline).stdin(input.as_bytes()).run()?;
        match output.status.success() {
            true => Ok(output.stdout.text().trim().to_owned()),
            false => Err(CommandError::Failed(program, output.status)),
        }
    }

    /// Gives what it prints, as the text of a comment.
    pub(crate) fn write(
        &self,
        input: &str,
        more: &[(&str, String)],
    ) -> Result<String, CommandError> {
        let text = self.run(input, more)?;
        (1..=LONGEST_OUTPUT).contains(&text.len()).then_some(text).ok_or(CommandError::Unfit)
    }
}
