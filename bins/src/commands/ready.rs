//! `pr-ready`.

use std::path::PathBuf;
use std::time::Duration;

use drover_client::{Client, Error, ReadyOptions, input};
use drover_facts::Sha;

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, GateFlags, PrArgument};
use crate::output;

/// Say whether a pull request may merge now, and every reason why not
#[derive(Debug, clap::Parser)]
#[command(name = "pr-ready", version, after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    pr: PrArgument,
    /// Ready only if the head is this commit
    #[arg(long, value_name = "SHA", value_parser = input::commit)]
    head: Option<Sha>,
    #[command(flatten)]
    gate: GateFlags,
    /// Ready only if two reads in a row say so, of the same head
    #[arg(long)]
    stable: bool,
    /// The pause between those two reads
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = input::duration)]
    interval: Duration,
    /// Judge the facts in this file, and ask no forge
    #[arg(long, value_name = "PATH")]
    mock_state: Option<PathBuf>,
    /// Print the facts for --mock-state to replay
    #[arg(long)]
    dump_state: bool,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
Example:
  pr-ready 38 --head \"$(git rev-parse HEAD)\"

Exit codes:
  0   ready, or already merged
  11  wait
  20  there is work to do
  26  a person must act
  1   error
  2   bad usage";

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let client = client.with(self.gate);
        let saved = self.mock_state.as_ref().map(|path| {
            input::facts(path, output::warning)
                .map_err(Error::about(format!("--mock-state {}", path.display())))
        });
        let readiness = match (saved.transpose()?, self.dump_state) {
            (Some(facts), true) => return Ok(output::json(&facts).map(|()| Exit::OK)?),
            (None, true) => {
                return Ok(
                    output::json(&client.facts(&self.pr.find(&client)?)?).map(|()| Exit::OK)?
                );
            }
            (Some(facts), false) => {
                client.judge_saved(facts)?.expecting(self.head.as_ref()).readiness
            }
            (None, false) => {
                let options = ReadyOptions {
                    head: self.head,
                    stable_for: self.stable.then_some(self.interval),
                };
                client.ready(&self.pr.find(&client)?, &options)?
            }
        };
        let is_this_branch = self.pr.pr.is_none() && self.mock_state.is_none();
        if is_this_branch && readiness.head_sha.as_ref().is_some_and(|it| client.has_work_after(it))
        {
            let number = readiness.number;
            output::warning(format!(
                "this branch has commits that #{number} lacks; they were not judged"
            ));
        }
        if self.common.json {
            output::json(&readiness)
        } else {
            output::lines(drover_view::readiness(&readiness, output::reader()))
        }?;
        Ok(readiness.needs().into())
    }
}
