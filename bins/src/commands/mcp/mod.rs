//! `pr-mcp`.

mod reading;
mod schema;
mod server;
mod tool;
mod writing;

use std::time::Duration;

use drover_client::{Client, Error, input};

use self::server::Server;
use self::tool::Offer;
use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, GateFlags, RepoFlag};

/// Serve the commands to a coding agent as MCP tools, on standard input and output
#[derive(Debug, Clone, clap::Parser)]
#[command(name = "pr-mcp", version, after_help = AFTER_HELP)]
#[command(mut_arg("json", |flag| flag.hide(true)))]
pub struct Args {
    /// Also offer the tools `merge` and `train`
    #[arg(long)]
    allow_merge: bool,
    /// The pause between the ticks of `wait`
    #[arg(long, value_name = "TIME", default_value = "15s", value_parser = input::interval)]
    interval: Duration,
    // The gate is set by whoever starts the server, so that a model cannot loosen it.
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    repo: RepoFlag,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
The tools are ready, status, classify, feedback, logs, wait, ship, resolve and comment. Each answers
with its command's JSON. An MCP client starts the server, in a clone or with --repo.

Example:
  claude mcp add drover -- pr-mcp --allow-merge

Exit codes:
  0  the client closed the connection
  1  error
  2  bad usage";

impl Command for Args {
    fn run(self, _: Client) -> Result<Exit, Error> {
        let mut offers = vec![
            Offer::of::<reading::Ready>(),
            Offer::of::<reading::Status>(),
            Offer::of::<reading::Classify>(),
            Offer::of::<reading::Feedback>(),
            Offer::of::<reading::Logs>(),
            Offer::of::<reading::Wait>(),
            Offer::of::<writing::Ship>(),
            Offer::of::<writing::Resolve>(),
            Offer::of::<writing::Comment>(),
        ];
        if self.allow_merge {
            offers.extend([Offer::of::<writing::Merge>(), Offer::of::<writing::Train>()]);
        }
        let Self { interval, gate, repo, common, .. } = self;
        Server { offers, interval, gate, repo: repo.repo, is_verbose: common.verbose }
            .serve()
            .map(|()| Exit::OK)
    }
}
