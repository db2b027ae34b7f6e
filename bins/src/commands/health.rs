//! `pr-health`.

use std::time::Duration;

use drover_client::{Client, Error, HealthOptions, input};

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, PrArgument};
use crate::output;

/// Say whether a stalled pull request is the platform's doing, as JSON. Never a gate
#[derive(Debug, clap::Parser)]
#[command(name = "pr-health", version, after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    pr: PrArgument,
    /// How old a head must be before a missing run counts; by default 5m
    #[arg(long, value_name = "TIME", value_parser = input::duration)]
    min_age: Option<Duration>,
    /// Words, with commas between, that name the status page's components that matter
    #[arg(long, value_name = "WORDS")]
    components: Option<String>,
    /// The whole address of the status page's summary.json
    #[arg(long, value_name = "URL")]
    status_url: Option<String>,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
Example:
  pr-health 38 | jq '{verdict, explains}'

Exit codes:
  0  every verdict, also when nothing could be read
  2  bad usage";

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let Self { pr, min_age, components, status_url, .. } = self;
        let options =
            HealthOptions { pr: pr.pr, repo: pr.repo.repo, min_age, components, status_url };
        output::json(&client.health(&options)?)?;
        Ok(Exit::OK)
    }
}
