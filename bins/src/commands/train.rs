//! `pr-train`.

use drover_client::{Client, Error};
use drover_facts::counted;
use drover_shepherd::Status;
use drover_train::BatchReport;

use super::merge::{self, MergeFlags};
use crate::cli::Command;
use crate::exit::Exit;
use crate::output;

/// Land many ready pull requests on one run of CI
#[derive(Debug, clap::Parser)]
#[command(name = "pr-train", version, after_help = [AFTER_HELP, merge::EXIT_CODES].concat())]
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
        let (as_json, repo) = (self.flags.common.json, self.flags.repo.repo.clone());
        let (client, pulls, request) = self.flags.prepare(client)?;
        if pulls.is_empty() {
            client.sweep_train(repo.as_deref(), &request, &|news| output::diagnostic(news))?;
        }
        let answer = client.train(pulls, &request, &|news| output::diagnostic(news))?;
        let landed = answer.prs.iter().filter(|it| it.landing.status <= Status::Ready);
        let rode = |it: &BatchReport, number| it.members.contains(&number);
        let riders =
            landed.filter(|pr| answer.batches.iter().any(|it| rode(it, pr.landing.number))).count();
        let total = (riders > 0).then(|| {
            let verb = if request.options.dry_run { "would land" } else { "landed" };
            let (runs, saved) = (answer.batches.len(), riders.saturating_sub(answer.batches.len()));
            format!("{riders} {verb} on {} of CI, which saves {saved}", counted(runs, "run"))
        });
        Ok(merge::report(&answer.prs, as_json.then_some(&answer), total))
    }
}
