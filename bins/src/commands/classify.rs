//! `pr-classify`.

mod answer;
mod job;

use std::path::{Path, PathBuf};

use drover_classify::Classification;
use drover_facts::{PrFacts, PrNumber};
use drover_forge::Scope;

pub(crate) use self::answer::Answer;
pub(crate) use self::job::{Job, fetch};
use crate::cli::{Command, Common, RepoFlag};
use crate::context::{Context, Pull};
use crate::error::Error;
use crate::exit::Exit;
use crate::input::{self, InputError};
use crate::locate::Repo;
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
    fn common(&self) -> &Common {
        &self.common
    }

    fn misused(error: clap::Error) -> Exit {
        if !error.use_stderr() {
            error.exit();
        }
        let _ = error.print();
        let as_json = std::env::args_os().any(|argument| argument == "--json");
        print(None, &Classification::error(USAGE), as_json).map_or(Exit::ERROR, |()| Exit::OK)
    }

    fn run(&self, context: &Context) -> Result<Exit, Error> {
        let loaded = match &self.mock_state {
            Some(path) => load(path).map(|facts| (facts, None)),
            None => self.fetch(context).map(|(facts, repo)| (facts, Some(repo))).map_err(|error| {
                // The opening words are pr-check's, and scripts match them.
                format!("gh pr view {} --json: {error}", self.number)
            }),
        };
        match loaded {
            Err(reason) => {
                print(Some(self.number), &Classification::error(reason), self.common.json)
            }
            Ok((facts, _)) if self.dump_state => output::json(&facts),
            Ok((facts, repo)) => self.report(context, &facts, repo.as_ref()),
        }?;
        Ok(Exit::OK)
    }
}

impl Args {
    fn fetch(&self, context: &Context) -> Result<(PrFacts, Repo), Error> {
        let pull = Pull { site: context.site(self.repo.repo.as_deref())?, number: self.number };
        let scope = if self.dump_state { Scope::Full } else { Scope::Verdict };
        Ok((fetch(context, &pull, scope)?, pull.site.repo))
    }

    fn report(&self, context: &Context, facts: &PrFacts, repo: Option<&Repo>) -> Result<(), Error> {
        let (number, cursor_dir) = (self.number, self.cursor_dir.as_deref());
        let job = Job { number, repo, cursor_dir, hold_feedback: self.hold_feedback };
        job.run(context, facts, |answer| print(Some(number), answer, self.common.json))
    }
}

fn load(path: &Path) -> Result<PrFacts, String> {
    input::facts(path).map_err(|error| {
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

fn print(
    number: Option<PrNumber>,
    answer: &Classification<'_>,
    as_json: bool,
) -> Result<(), Error> {
    if as_json { output::json(&Answer::new(number, answer)) } else { output::lines([answer]) }
}
