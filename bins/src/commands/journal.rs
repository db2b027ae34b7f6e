//! `pr-journal`.

use std::time::Duration;

use drover_client::{Client, Error, input};
use drover_view::journal;

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, RepoFlag};
use crate::output;

const USUAL_SPAN: Duration = Duration::from_hours(24);

/// Say what Drover did from this checkout, when and why
#[derive(Debug, clap::Parser)]
#[command(name = "pr-journal", version, after_help = AFTER_HELP)]
pub struct Args {
    /// A number, a URL, owner/repo#12 or a branch, for its story; by default a digest of them all
    pr: Option<String>,
    /// How far back to go [default: 24h for a digest]
    #[arg(long, value_name = "TIME", value_parser = input::duration)]
    since: Option<Duration>,
    /// Show each transcript whole, and not only its end
    #[arg(long, requires = "pr")]
    full: bool,
    #[command(flatten)]
    repo: RepoFlag,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
A digest opens with what needs a person. Times are UTC.

Examples:
  pr-journal --since 12h
  pr-journal 38

Exit codes:
  0  the journal was read, even if it holds nothing
  1  error
  2  bad usage";

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let span = self.since.or(self.pr.is_none().then_some(USUAL_SPAN));
        let answer = client.journal(self.pr.as_deref(), self.repo.repo.as_deref(), span)?;
        match self.pr {
            _ if self.common.json => output::json(&answer),
            _ if answer.entries.is_empty() => output::lines([match span {
                Some(_) => {
                    "Nothing is recorded. Each checkout has its own journal, and --since reaches further back."
                }
                None => "Nothing is recorded. Each checkout has its own journal.",
            }]),
            Some(_) => output::lines(journal::story(&answer.entries, self.full)),
            None => output::lines(journal::digest(&answer.digest)),
        }?;
        Ok(Exit::OK)
    }
}
