//! `pr-stack`.

use drover_client::{Client, Error};

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, PrArgument};
use crate::output;

/// Print a pull request's place in its stack, native or chained
#[derive(Debug, clap::Parser)]
#[command(name = "pr-stack", version, after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    pr: PrArgument,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
A terminal gets the layers, and a pipe gets JSON.

Example:
  pr-stack 38 | jq .lower_open

Exit codes:
  0   it is in a stack
  10  it is not
  11  it is not chained, and the repository has no native stacks
  1   error; an inconclusive probe is one
  2   bad usage";

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let place = client.stack(&self.pr.find(&client)?)?;
        match output::terminal().filter(|_| !self.common.json) {
            Some(_) => output::lines(drover_view::stack(&place)),
            None => output::json(&place),
        }?;
        Ok(match (place.in_stack, place.available) {
            (true, _) => Exit::OK,
            (false, true) => Exit::NOT_STACKED,
            (false, false) => Exit::NO_NATIVE_STACKS,
        })
    }
}
