//! `pr-classify`.

use std::io;
use std::path::{Path, PathBuf};

use drover_classify::Classification;
use drover_client::input::{self, InputError};
use drover_client::{Client, Error, Pull, VerdictAnswer, VerdictRequest};
use drover_facts::{PrFacts, PrNumber};
use drover_forge::Scope;

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, RepoFlag};
use crate::output;

/// Say in one line what there is to do about a pull request now
#[derive(Debug, clap::Parser)]
#[command(name = "pr-classify", version, after_help = AFTER_HELP)]
pub struct Args {
    /// The pull request, as a bare number
    number: PrNumber,
    /// Classify the facts in this file, and ask no forge
    #[arg(long, value_name = "PATH")]
    mock_state: Option<PathBuf>,
    /// Keep the cursor here [default: .sdlc/pr-cursors]
    #[arg(long, value_name = "PATH")]
    cursor_dir: Option<PathBuf>,
    /// Keep comments new while CONFLICTS or CI-FAILED outranks them
    #[arg(long)]
    hold_feedback: bool,
    /// Print the facts for --mock-state to replay, and leave the cursor alone
    #[arg(long)]
    dump_state: bool,
    #[command(flatten)]
    repo: RepoFlag,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
Prints VERDICT reason=\"...\". The first that applies of MERGED, CLOSED, CONFLICTS, CI-FAILED,
NEEDS-RESPONSE, BEHIND, CI-BLOCKED and CLEAN wins; ERROR means that it could not be read.
CLEAN is not readiness to merge: ask pr-ready.

Example:
  pr-classify 38

Exit codes:
  0  every verdict, ERROR included; bad usage is an ERROR
  1  the cursor cannot be written";

const USAGE: &str = "usage: /sdlc:pr-check <pr-number> [--mock-state <path>] [--cursor-dir <path>]";

impl Command for Args {
    fn misused(error: clap::Error) -> Exit {
        if !error.use_stderr() {
            error.exit();
        }
        let _ = error.print();
        let as_json = std::env::args_os().any(|argument| argument == "--json");
        print(None, &Classification::error(USAGE), as_json).map_or(Exit::ERROR, |()| Exit::OK)
    }

    fn run(self, client: Client) -> Result<Exit, Error> {
        let Self { number, hold_feedback, .. } = self;
        let read = || -> Result<_, Error> {
            let pull =
                Pull { origin: client.locator.repo_client(self.repo.repo.as_deref())?, number };
            let scope = if self.dump_state { Scope::Full } else { Scope::Verdict };
            Ok((client.verdict_facts(&pull, scope)?, Some(pull.origin)))
        };
        let loaded = match &self.mock_state {
            Some(path) => load(path).map(|facts| (facts, None)),
            // The opening words are pr-check's, and scripts match them.
            None => read().map_err(|error| format!("gh pr view {number} --json: {error}")),
        };
        match loaded {
            Err(reason) => print(Some(number), &Classification::error(reason), self.common.json)?,
            Ok((facts, _)) if self.dump_state => output::json(&facts)?,
            Ok((facts, origin)) => {
                let (origin, cursor_dir) = (origin.as_ref(), self.cursor_dir.as_deref());
                let request = VerdictRequest { number, origin, cursor_dir, hold_feedback };
                client.classify(facts, &request, |answer| {
                    print(Some(number), answer, self.common.json)
                })?;
            }
        }
        Ok(Exit::OK)
    }
}

fn load(path: &Path) -> Result<PrFacts, String> {
    input::facts(path, output::warning).map_err(|error| {
        let place = format!("--mock-state {}", path.display());
        if !matches!(error, InputError::NotFound) {
            output::error(format_args!("{place}: {error}"));
        }
        match error {
            InputError::NotFound | InputError::Unreadable(_) => format!("{place}: not found"),
            _ => format!("{place}: malformed JSON"),
        }
    })
}

fn print(number: Option<PrNumber>, answer: &Classification<'_>, as_json: bool) -> io::Result<()> {
    if as_json {
        output::json(&VerdictAnswer::new(number, answer))
    } else {
        output::lines([answer])
    }
}
