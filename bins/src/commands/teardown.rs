//! `pr-teardown`.

use std::path::PathBuf;

use drover_worktree::Git;
use drover_worktree::teardown::{self, Checkout, TeardownRequest};

use crate::cleanup::ForgePulls;
use crate::cli::{Command, Common, RepoFlag};
use crate::context::Context;
use crate::error::Error;
use crate::exit::Exit;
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
    fn common(&self) -> &Common {
        &self.common
    }

    fn run(&self, context: &Context) -> Result<Exit, Error> {
        // With no forge to ask, git can still prove some things, and the rest is held.
        let repo = match context.repo(self.repo.repo.as_deref()) {
            Err(error @ Error::Usage(_)) => return Err(error),
            repo => repo,
        };
        let mirror = repo.as_ref().ok().and_then(|repo| context.remote_for(repo));
        let site = repo.and_then(|repo| context.connect(repo));
        let pulls = ForgePulls::new(site.as_ref().map(|it| &*it.forge).map_err(Error::to_string));
        let request = TeardownRequest {
            paths: self.paths.clone(),
            force: self.force,
            sweep: self.sweep,
            dry_run: self.dry_run,
            remote: self.remote.clone().or(mirror.map(str::to_owned)),
        };
        let report = teardown::run(&Git::new("."), &request, &pulls)
            .map_err(|error| Error::Failed(format!("nothing was torn down: {error}")))?;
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
