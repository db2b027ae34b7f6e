//! `pr-ship`.

use std::path::PathBuf;

use drover_client::{Client, Error, ShipOptions, input};

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, RepoFlag};
use crate::output;

/// Commit what is staged or named on a branch, push it, and open its pull request
#[derive(Debug, clap::Parser)]
#[command(name = "pr-ship", version, after_help = AFTER_HELP)]
pub struct Args {
    /// Files and folders to commit, besides what is staged
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Commit every change, new files included
    #[arg(short, long, conflicts_with = "paths")]
    all: bool,
    /// The commit's message; by default the title
    #[arg(short, long, value_name = "TEXT")]
    message: Option<String>,
    /// The pull request's title; by default the subject of its first commit
    #[arg(short, long, value_name = "TEXT")]
    title: Option<String>,
    /// Its description; by default taken from its commits
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    /// Read the description from a file, or from stdin as -
    #[arg(short = 'F', long, value_name = "PATH", conflicts_with = "body")]
    body_file: Option<PathBuf>,
    /// Open it as a draft
    #[arg(short, long)]
    draft: bool,
    /// The branch to merge into; by default the repository's default branch
    #[arg(short = 'B', long, value_name = "BRANCH")]
    base: Option<String>,
    /// The branch to cut; by default one named after the first commit
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// The remote to push to; by default origin if that is a fork, else the repository's
    #[arg(long, value_name = "NAME")]
    remote: Option<String>,
    /// Say what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    repo: RepoFlag,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
On the default branch it cuts a new one first. A change that is neither staged nor named stops it.
Running it again repeats nothing, and finds the pull request that exists.

Example:
  pr-ship src/login.rs -m 'Reject expired sessions'

Exit codes:
  0  the pull request exists
  1  error
  2  bad usage";

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let read = |path: PathBuf| {
            input::text(&path).map_err(Error::about(format!(
                "cannot read the description from {}",
                path.display()
            )))
        };
        let (body, repo) = (self.body_file.map(read).transpose()?.or(self.body), self.repo.repo);
        let Self { paths, all, message, title, draft, base, branch, remote, dry_run, .. } = self;
        let options = ShipOptions {
            paths,
            all,
            message,
            title,
            body,
            draft,
            base,
            branch,
            remote,
            repo,
            dry_run,
        };
        let shipped = client.ship(&options)?;
        if self.common.json { output::json(&shipped) } else { output::lines(shipped.lines()) }?;
        Ok(Exit::OK)
    }
}
