//! `pr-train`.

use drover_client::{Client, Error, Selection};
use drover_view::landing;

use super::merge::{self, MergeFlags};
use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::current_branch_by_default;

/// Land many ready pull requests on one run of CI
#[derive(Debug, clap::Parser)]
#[command(name = "pr-train", version, after_help = [AFTER_HELP, merge::EXIT_CODES].concat())]
#[command(mut_arg("prs", current_branch_by_default))]
pub struct Args {
    #[command(flatten)]
    flags: MergeFlags,
}

const AFTER_HELP: &str = "\
It tests a batch as a pull request of its own, and halves one that fails. Its state is on the forge,
so running it again, here or elsewhere, goes on from there.

Example:
  pr-train --all --watch 2h

";

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let selection = Selection::from(self.flags.selection.clone());
        let (client, pulls, request, log) = self.flags.prepare(client)?;
        if pulls.is_empty() && selection.owner.is_none() {
            client.sweep_train(selection.repos.first().map(String::as_str), &request)?;
        }
        let answer = client.train(pulls, &request)?;
        Ok(log.close(&answer.prs, &answer, landing::savings(&answer, request.options.dry_run)))
    }
}
