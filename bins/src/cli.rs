//! What every binary does around its own job.

use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::Duration;

use drover_facts::Sha;

use crate::context::Context;
use crate::error::Error;
use crate::exit::Exit;
use crate::output;

/// A binary's arguments, and its job.
pub trait Command: clap::Parser {
    /// The flags that every binary has.
    fn common(&self) -> &Common;

    /// Does the job and prints the answer.
    fn run(&self, context: &Context) -> Result<Exit, Error>;

    /// Reports arguments that do not parse.
    fn misused(error: clap::Error) -> Exit {
        error.exit()
    }
}

/// The flags that every binary has.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Common {
    /// Print JSON
    #[arg(long, display_order = 900)]
    pub(crate) json: bool,
    /// Log each request and the quota spent, on stderr
    #[arg(long, display_order = 901)]
    pub(crate) verbose: bool,
}

/// The flag that names a repository.
#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct RepoFlag {
    /// The repository; by default GH_REPO, then the checkout's remotes
    #[arg(short = 'R', long, value_name = "[HOST/]OWNER/REPO", display_order = 899)]
    pub(crate) repo: Option<String>,
}

/// One pull request, as most binaries take it.
#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct PrArgument {
    /// A number, #12, a URL, owner/repo#12 or a branch; by default the current branch
    pub(crate) pr: Option<String>,
    #[command(flatten)]
    pub(crate) repo: RepoFlag,
}

/// Runs a binary.
pub fn main<C: Command>() -> ExitCode {
    // Help is wrapped for a terminal, and left whole for a program.
    let definition =
        if std::io::stdout().is_terminal() { C::command() } else { C::command().term_width(0) };
    let command = match definition.try_get_matches().and_then(|it| C::from_arg_matches(&it)) {
        Ok(command) => command,
        Err(error) => return C::misused(error).into(),
    };
    if let Err(error) = drover_exec::end_children_on_signal() {
        output::error(Error::Failed(format!("cannot listen for Ctrl-C: {error}")));
        return Exit::ERROR.into();
    }
    let context = Context::of_this_process(command.common().verbose);
    let exit = command.run(&context).unwrap_or_else(|error| {
        error.report();
        error.exit()
    });
    context.report_spending();
    exit.into()
}

/// Reads `200ms`, `45s`, `2m`, `1h` or bare seconds.
pub(crate) fn duration(text: &str) -> Result<Duration, String> {
    const A_YEAR: Duration = Duration::from_hours(24 * 365);
    let text = text.trim();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let seconds_each = match unit {
        "ms" => Some(0.001),
        "" | "s" => Some(1.0),
        "m" => Some(60.0),
        "h" => Some(3600.0),
        _ => None,
    };
    (seconds_each.zip(number.trim().parse::<f64>().ok()))
        .and_then(|(each, count)| Duration::try_from_secs_f64(each * count).ok())
        .filter(|duration| *duration <= A_YEAR)
        .ok_or_else(|| {
            "write a time of up to a year as 200ms, 45s, 2m, 1h or bare seconds".to_owned()
        })
}

/// Reads a commit id, whole or abbreviated.
pub(crate) fn commit(text: &str) -> Result<Sha, String> {
    let is_id = (7..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_id.then(|| text.into()).ok_or_else(|| "give at least 7 hex digits of a commit id".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_take_a_unit_or_are_seconds() {
        for (text, millis) in [("200ms", 200), ("45s", 45_000), ("2m", 120_000), ("1.5", 1500)] {
            assert_eq!(duration(text), Ok(Duration::from_millis(millis)));
        }
        for text in ["", "s", "-1", "5 days", "inf", "1e9", "99999999999h"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }
}
