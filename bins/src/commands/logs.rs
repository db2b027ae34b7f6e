//! `pr-logs`.

use drover_ci::Rerun;
use drover_client::{Client, Error};

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, PrArgument};
use crate::output;

pub(crate) const USUAL_LINES: u16 = 30;

/// Show the part of each failed job's log that explains it
#[derive(Debug, clap::Parser)]
#[command(name = "pr-logs", version, after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    pr: PrArgument,
    /// The most lines to show of each job
    #[arg(long, value_name = "N", default_value_t = USUAL_LINES, value_parser = clap::value_parser!(u16).range(1..))]
    lines: u16,
    /// Also start the failed jobs again, at most twice a head
    #[arg(long)]
    rerun: bool,
    /// Say what would be re-run, and start nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
Example:
  pr-logs 38 --lines 20

Exit codes:
  0   the failures were shown
  10  nothing is red
  1   something could not be read, or a re-run was not started
  2   bad usage";

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let (pull, lines) = (self.pr.find(&client)?, self.lines.into());
        let red = match self.rerun {
            true => client.rerun(&pull, lines, self.dry_run)?,
            false => client.logs(&pull, lines)?,
        };
        if self.common.json { output::json(&red) } else { output::lines(red.lines()) }?;
        Ok(match !red.gaps().is_empty() || red.reruns.iter().any(Rerun::was_refused) {
            true => Exit::ERROR,
            false if red.failures.is_empty() => Exit::NOTHING_RED,
            false => Exit::OK,
        })
    }
}
