//! `pr-resolve`.

use std::path::PathBuf;

use drover_facts::Sha;
use drover_forge::Scope;
use drover_respond::{Readings, Receipt};
use drover_review::{Disposition, Resolving};

use crate::cli::{self, Command, Common, PrArgument};
use crate::context::{Context, Pull};
use crate::error::Error;
use crate::exit::Exit;
use crate::gate::{GateFlags, ReviewerFlag};
use crate::{input, output};

/// Answer findings from a disposition: reply on each thread, then resolve the bots' threads
#[derive(Debug, clap::Parser)]
#[command(name = "pr-resolve", version, after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    pr: PrArgument,
    /// A JSON array of {dedup_key, verdict, commit_sha, reply_draft}; - for stdin
    #[arg(long, value_name = "FILE")]
    disposition: PathBuf,
    #[command(flatten)]
    manner: Manner,
    #[command(flatten)]
    review: ReviewerFlag,
    #[command(flatten)]
    common: Common,
}

/// How to answer.
#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct Manner {
    /// Write nothing unless the head is this commit
    #[arg(long, value_name = "SHA", value_parser = cli::commit)]
    pub(crate) head: Option<Sha>,
    /// Reply, and leave every thread open, as drover.loop.resolve_threads: never does
    #[arg(long)]
    pub(crate) no_resolve: bool,
    /// Keep the cursor here, as with pr-classify
    #[arg(long, value_name = "PATH")]
    pub(crate) cursor_dir: Option<PathBuf>,
    /// Show what would be written, and write nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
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

/// Answers the findings that `rows` speak of.
pub(crate) fn answer(
    context: &Context,
    pull: &Pull,
    gate: &GateFlags,
    rows: &[Disposition],
    manner: &Manner,
) -> Result<Receipt, Error> {
    let mut facts = pull.read(Scope::Full)?;
    if let Some(expected) = &manner.head {
        // Just after a push, only the branch shows it.
        let live = facts.branch_sha.as_ref().or(facts.head_sha.as_ref());
        if !live.is_some_and(|live| live.as_str().starts_with(expected.as_str())) {
            let (live, expected) = (live.map_or("unknown", Sha::short), expected.short());
            let cure = "push your commit, or read the findings again";
            return Err(Error::Failed(format!("the head is {live}, not {expected}; {cure}")));
        }
    }
    let settings = gate.complete(context, &mut facts)?;
    if let Some(gap) = facts.policy.gap().filter(|_| !facts.policy.is_refused()) {
        return Err(Error::Failed(format!("the configuration was not read ({gap}); try again")));
    }
    let resolving =
        if manner.no_resolve { Resolving::Never } else { settings.rounds.resolve_threads };
    let folder = context.state_folder(Some(&pull.site.repo))?;
    let rows = Readings::in_folder(&folder, pull.number).pin(rows)?;
    let responder = context.responder(&pull.site, manner.cursor_dir.as_deref())?;
    Ok(responder.answer(&facts, &settings.gate.review, &rows, resolving, manner.dry_run)?)
}

/// The rows that the gate refused, and the writes that failed.
pub(crate) fn problems(receipt: &Receipt) -> Vec<String> {
    let refused = receipt.gate_failures.iter().map(|it| format!("{}: {}", it.dedup_key, it.reason));
    let failed = receipt.failures.iter().map(|it| format!("{}: {}", it.write, it.reason));
    refused.chain(failed).collect()
}

impl Command for Args {
    fn common(&self) -> &Common {
        &self.common
    }

    fn run(&self, context: &Context) -> Result<Exit, Error> {
        let rows = self.rows()?;
        let pull = context.pull(&self.pr)?;
        let receipt = answer(context, &pull, &self.review.clone().into(), &rows, &self.manner)?;
        output::json(&receipt)?;
        problems(&receipt).iter().for_each(output::error);
        Ok(match (receipt.failures.is_empty(), receipt.gate_failures.is_empty()) {
            (false, _) => Exit::ERROR,
            (true, false) => Exit::ROW_REFUSED,
            (true, true) => Exit::OK,
        })
    }
}

impl Args {
    fn rows(&self) -> Result<Vec<Disposition>, Error> {
        let failed = |problem: String| {
            Error::Failed(format!("--disposition {}: {problem}", self.disposition.display()))
        };
        let text = input::text(&self.disposition).map_err(|error| failed(error.to_string()))?;
        Disposition::parse_all(&text).map_err(|error| failed(error.to_string()))
    }
}
