//! `pr-ready`.

use std::path::PathBuf;
use std::time::Duration;

use drover_classify::Readiness;
use drover_facts::{PrFacts, Sha};
use drover_forge::Scope;

use crate::cli::{self, Command, Common, PrArgument};
use crate::context::Context;
use crate::error::Error;
use crate::exit::Exit;
use crate::gate::GateFlags;
use crate::{input, output};

/// Say whether a pull request may merge now, and every reason why not
#[derive(Debug, clap::Parser)]
#[command(name = "pr-ready", version, after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    pr: PrArgument,
    /// Ready only if the head is this commit
    #[arg(long, value_name = "SHA", value_parser = cli::commit)]
    head: Option<Sha>,
    #[command(flatten)]
    gate: GateFlags,
    /// Ready only if two reads in a row say so, of the same head
    #[arg(long)]
    stable: bool,
    /// The pause between those two reads
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = cli::duration)]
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
    fn common(&self) -> &Common {
        &self.common
    }

    fn run(&self, context: &Context) -> Result<Exit, Error> {
        let read: Box<dyn Fn() -> Result<PrFacts, Error>> = match &self.mock_state {
            Some(path) => Box::new(move || {
                let failed =
                    |error| Error::Failed(format!("--mock-state {}: {error}", path.display()));
                input::facts(path).map_err(failed)
            }),
            None => {
                let pull = context.pull(&self.pr)?;
                Box::new(move || pull.read(Scope::Full))
            }
        };
        let mut facts = read()?;
        if self.dump_state {
            // A policy with a mistake in it is worth dumping too.
            _ = self.gate.complete(context, &mut facts).inspect_err(|it| output::warning(it));
            return output::json(&facts).map(|()| Exit::OK);
        }

        let mut readiness = self.gate.assess(context, &facts, self.head.as_ref())?;
        if self.stable && readiness.ready && self.mock_state.is_none() {
            std::thread::sleep(self.interval);
            readiness = self.gate.assess(context, &read()?, readiness.head_sha.as_ref())?;
        }
        if self.pr.pr.is_none()
            && self.mock_state.is_none()
            && lacks_local_work(context, &readiness)
        {
            output::warning(format_args!(
                "this branch has commits that #{} lacks; they were not judged",
                readiness.number
            ));
        }
        self.print(&readiness)?;
        Ok(Exit::from(&readiness))
    }
}

impl Args {
    fn print(&self, readiness: &Readiness) -> Result<(), Error> {
        match self.common.json {
            true => output::json(readiness),
            false => output::lines(output::readiness(readiness)),
        }
    }
}

/// Whether the branch that is checked out has gone on past the head that was judged.
fn lacks_local_work(context: &Context, readiness: &Readiness) -> bool {
    let Ok(Some(checkout)) = context.checkout() else { return false };
    let Ok(Some(branch)) = checkout.current_branch() else { return false };
    let Some(head) = &readiness.head_sha else { return false };
    let drift = checkout.drift(head.as_str(), &format!("refs/heads/{branch}"));
    drift.is_some_and(|drift| drift.ahead > 0)
}
