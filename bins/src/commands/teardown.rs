//! `pr-teardown`.

use std::path::PathBuf;

use drover_client::{Client, Error};
use drover_worktree::teardown::{Checkout, TeardownRequest};

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, RepoFlag};
use crate::output;

/// Remove the worktrees and branches that have landed, and fast-forward the main checkout
#[derive(Debug, clap::Parser)]
#[command(name = "pr-teardown", version, after_help = AFTER_HELP)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
pub struct Args {
    /// Worktrees to remove, with their branches
    #[arg(value_name = "PATH", group = "what")]
    paths: Vec<PathBuf>,
    /// Also look at every other worktree, and at branches that have been left behind
    #[arg(long, group = "what")]
    sweep: bool,
    /// Only switch the main checkout to the default branch and fast-forward it
    #[arg(long, group = "what", conflicts_with_all = ["paths", "sweep", "force"])]
    reconcile_only: bool,
    /// Remove the named worktrees even if they hold work that has not landed
    #[arg(long, requires = "paths")]
    force: bool,
    /// Say what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// The remote that work lands on; by default the repository's, else origin
    #[arg(long, value_name = "NAME")]
    remote: Option<String>,
    #[command(flatten)]
    repo: RepoFlag,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
Example:
  pr-teardown ../fix-login --sweep --dry-run

Exit codes:
  0  done; whatever was held is listed with its reason
  1  the main checkout could not be fast-forwarded, or another error
  2  bad usage";

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let Self { paths, force, sweep, dry_run, remote, .. } = self;
        let request = TeardownRequest { paths, force, sweep, dry_run, remote };
        let report = client.teardown(self.repo.repo.as_deref(), request)?;
        match self.common.json {
            true => output::json(&report)?,
            false => output::lines(report.to_string().lines())?,
        }
        Ok(match report.checkout {
            Checkout::Reconciled { .. } => Exit::OK,
            Checkout::Held { .. } if !self.reconcile_only => Exit::OK,
            _ => Exit::ERROR,
        })
    }
}
