//! `pr-status`.

use drover_classify::{Code, Needs};
use drover_client::{Client, Error};
use drover_facts::{Clock, SystemClock};
use drover_view::fleet;

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, GateFlags, SelectionFlags};
use crate::output::{self, Progress};

/// Say for many pull requests at once whether each may merge, and who must act
#[derive(Debug, clap::Parser)]
#[command(name = "pr-status", version, after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
A terminal gets a table. A pipe gets a line for each pull request, with tabs between
owner/repo#number, its state, its blockers and its title.

Examples:
  pr-status -R acme/widgets -R acme/gadgets
  pr-status --author @me --owner acme

Exit codes:
  0   no checks are running
  11  some checks are still running, or a read should be tried again
  1   error; whatever could be read is still printed
  2   bad usage";

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let terminal = output::terminal();
        let progress = Progress::new(terminal.is_some() && !self.common.verbose);
        progress.show("Listing pull requests…");
        let show = |done, total| progress.show(&format!("Read {done} of {total} pull requests…"));
        let answer = client.with(self.gate).status(&self.selection.into(), &show)?;
        drop(progress);

        answer.messages().iter().for_each(output::error);
        match terminal {
            _ if answer.repositories == 0 && answer.has_failed() => Ok(()),
            _ if self.common.json => output::json(&answer),
            Some(_) if answer.prs.is_empty() => output::lines([fleet::NONE]),
            // A program that counts the lines must find none.
            None if answer.prs.is_empty() => {
                output::diagnostic(fleet::NONE);
                Ok(())
            }
            Some(terminal) => {
                output::verbatim(&fleet::table(terminal, &answer.prs, SystemClock.now()))
            }
            None => output::verbatim(&fleet::plain(&answer.prs)),
        }?;
        let mut blockers = answer.prs.iter().flat_map(|answer| &answer.blockers);
        let is_running =
            blockers.any(|it| it.code == Code::ChecksPending && it.needs == Needs::Wait);
        Ok(match answer.has_failed() {
            true => Exit::ERROR,
            false if is_running || !answer.unread.is_empty() => Exit::WAIT,
            false => Exit::OK,
        })
    }
}
