//! `pr-comment`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use drover_client::{Client, CommentAnswer, Error, input};

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, RepoFlag};
use crate::output;

/// Post a comment, and record it so that pr-classify does not report it as feedback
#[derive(Debug, clap::Parser)]
#[command(name = "pr-comment", version, after_help = AFTER_HELP)]
pub struct Args {
    /// A number, #12, a URL, owner/repo#12 or a branch
    pr: String,
    /// The comment; by default, or as -, it is read from stdin
    #[arg(allow_hyphen_values = true, value_parser = not_a_flag)]
    body: Option<String>,
    /// gh's spelling of the same
    #[arg(short = 'b', long = "body", hide = true, allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["body", "body_file"], value_parser = not_a_flag)]
    flagged_body: Option<String>,
    /// Read the comment from a file
    #[arg(short = 'F', long, value_name = "PATH", conflicts_with = "body")]
    body_file: Option<PathBuf>,
    /// Keep the cursor here, as with pr-classify
    #[arg(long, value_name = "PATH")]
    cursor_dir: Option<PathBuf>,
    /// Check the pull request and the body, and post nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    repo: RepoFlag,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
Prints the time that the forge gave the comment.

Example:
  pr-comment 38 'Fixed in 1a2b3c4.'

Exit codes:
  0  posted
  1  error
  2  bad usage";

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let body = self.body()?;
        let pull = client.locator.pull(Some(&self.pr), self.repo.repo.as_deref())?;
        let printed =
            match client.comment(&pull, &body, self.cursor_dir.as_deref(), self.dry_run)? {
                answer if self.common.json => output::json(&answer),
                CommentAnswer::Posted { created_at, .. } => output::lines([created_at]),
                CommentAnswer::Rehearsed { page, .. } => output::lines([format!(
                    "would post {} characters on {page}",
                    body.chars().count()
                )]),
            };
        match printed {
            // A caller that saw a failure would post it again.
            Err(error) if !self.dry_run => {
                output::warning(format_args!("posted, but cannot print the answer: {error}"))
            }
            printed => printed?,
        }
        Ok(Exit::OK)
    }
}

impl Args {
    fn body(&self) -> Result<String, Error> {
        let read = |path: &Path| {
            input::text(path)
                .map_err(Error::about(format!("cannot read the comment from {}", path.display())))
        };
        let body = match (self.body.as_deref().or(self.flagged_body.as_deref()), &self.body_file) {
            (_, Some(path)) => read(path)?,
            (None, _) if std::io::stdin().is_terminal() => String::new(),
            (None | Some("-"), _) => read(Path::new("-"))?,
            (Some(body), _) => body.to_owned(),
        };
        if body.trim().is_empty() {
            let cure = "give it as an argument, with --body-file, or on stdin";
            return Err(Error::Usage(format!("the comment is empty; {cure}")));
        }
        Ok(body)
    }
}

/// A comment may open with a Markdown list's dash, but a misspelt flag must not be posted.
fn not_a_flag(body: &str) -> Result<String, &'static str> {
    let name = body.split('=').next().unwrap_or(body);
    let is_flag = name.starts_with('-')
        && name.trim_start_matches('-').starts_with(char::is_alphabetic)
        && !name.contains(char::is_whitespace);
    match is_flag {
        true => Err("it looks like a flag; to post it as it is, give it on stdin"),
        false => Ok(body.to_owned()),
    }
}
