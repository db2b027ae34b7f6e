//! `pr-doctor`.

use std::path::PathBuf;

use drover_client::{Client, DoctorRequest, Error};
use drover_config::CommandLine;

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, RepoFlag};
use crate::output;

/// Say whether this token, repository and sdlc.yaml are fit for Drover
#[derive(Debug, clap::Parser)]
#[command(name = "pr-doctor", version, after_help = AFTER_HELP)]
pub struct Args {
    /// Check only this file, and ask no forge
    #[arg(long, value_name = "FILE", conflicts_with_all = ["init", "fixer", "verify"])]
    config: Option<PathBuf>,
    /// Write a first sdlc.yaml from what is found; one that exists is never overwritten
    #[arg(long)]
    init: bool,
    /// Show that file, and write nothing
    #[arg(long, requires = "init")]
    dry_run: bool,
    /// The fixer that pr-loop will be given; by default drover.loop.fixer
    #[arg(long, value_name = "COMMAND")]
    fixer: Option<CommandLine>,
    /// The same for the verify command
    #[arg(long, value_name = "COMMAND")]
    verify: Option<CommandLine>,
    #[command(flatten)]
    repo: RepoFlag,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
Each line opens with ok, with note for a limit, or with mend. Nothing is written to the forge.

Example:
  pr-doctor --fixer claude

Exit codes:
  0   nothing must be mended
  20  something must
  1   error
  2   bad usage";

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let Self { fixer, verify, init, dry_run, .. } = self;
        let answer = match self.config {
            Some(path) => client.check_config(&path),
            None => {
                client.doctor(&DoctorRequest { repo: self.repo.repo, fixer, verify, init, dry_run })
            }
        }?;
        let checks = answer
            .checks
            .iter()
            .map(|it| format!("{:<4}  {:<11}  {}", it.status, it.topic, it.detail));
        let file = answer
            .first_file
            .iter()
            .flat_map(|text| [""].into_iter().chain(text.lines()))
            .map(str::to_owned);
        if self.common.json { output::json(&answer) } else { output::lines(checks.chain(file)) }?;
        Ok(if answer.fit { Exit::OK } else { Exit::WORK })
    }
}
