//! `pr-resolve`.

use std::path::PathBuf;

use drover_client::{Client, Error, ResolveOptions, input};
use drover_facts::Sha;
use drover_respond::Receipt;
use drover_review::Disposition;

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, PrArgument, ReviewerFlag};
use crate::output;

/// Answer findings from a disposition: reply on each thread, then resolve the bots' threads
#[derive(Debug, clap::Parser)]
#[command(name = "pr-resolve", version, after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    pr: PrArgument,
    /// A JSON array of {dedup_key, verdict, commit_sha, reply_draft}; - for stdin
    #[arg(long, value_name = "FILE")]
    disposition: PathBuf,
    /// Write nothing unless the head is this commit
    #[arg(long, value_name = "SHA", value_parser = input::commit)]
    head: Option<Sha>,
    /// Reply, and leave every thread open, as drover.loop.resolve_threads: never does
    #[arg(long)]
    no_resolve: bool,
    /// Keep the cursor here, as with pr-classify
    #[arg(long, value_name = "PATH")]
    cursor_dir: Option<PathBuf>,
    /// Show what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    review: ReviewerFlag,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
Keys come from pr-feedback. A verdict is fixed or upgraded, with a pushed commit_sha; pushed-back or
deferred, with a reply_draft; or stale. Prints a JSON receipt. A second run writes only what the
first did not. A finding with a reply or an edit that pr-feedback has not shown here is refused.

Example:
  echo '[{\"dedup_key\": \"src/db.rs:close-pool-first\", \"verdict\": \"fixed\", \"commit_sha\": \"9f2c41d\"}]' |
    pr-resolve 38 --disposition -

Exit codes:
  0   every row is answered
  20  a row failed the gate; the others are answered
  1   error, or a write failed
  2   bad usage";

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let flag = format!("--disposition {}", self.disposition.display());
        let text = input::text(&self.disposition).map_err(Error::about(&flag))?;
        let rows = Disposition::parse_all(&text).map_err(Error::about(&flag))?;
        let pull = self.pr.find(&client)?;
        let Self { head, no_resolve, cursor_dir, dry_run, .. } = self;
        let options = ResolveOptions { head, no_resolve, cursor_dir, dry_run };
        let receipt = client.with(self.review).resolve(&pull, &rows, &options)?;
        output::json(&receipt)?;
        problems(&receipt).iter().for_each(output::error);
        Ok(match (receipt.failures.is_empty(), receipt.gate_failures.is_empty()) {
            (false, _) => Exit::ERROR,
            (true, false) => Exit::ROW_REFUSED,
            (true, true) => Exit::OK,
        })
    }
}

/// The rows that the gate refused, and the writes that failed.
pub(crate) fn problems(receipt: &Receipt) -> Vec<String> {
    let refused = receipt.gate_failures.iter().map(|it| format!("{}: {}", it.dedup_key, it.reason));
    let failed = receipt.failures.iter().map(|it| format!("{}: {}", it.write, it.reason));
    refused.chain(failed).collect()
}
