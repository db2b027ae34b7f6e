//! `pr-comment`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use drover_facts::format_time;
use drover_forge::Scope;
use serde_json::json;

use crate::cli::{Command, Common, PrArgument, RepoFlag};
use crate::context::Context;
use crate::error::Error;
use crate::exit::Exit;
use crate::{input, output};

/// Post a comment, and record it so that pr-classify does not report it as feedback
#[derive(Debug, clap::Parser)]
#[command(name = "pr-comment", version, after_help = AFTER_HELP)]
pub struct Args {
    /// A number, #12, a URL, owner/repo#12 or a branch
    pr: String,
    /// The comment; by default, or as -, it is read from stdin
    #[arg(allow_hyphen_values = true, value_parser = not_a_flag)]
    body: Option<String>,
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
    fn common(&self) -> &Common {
        &self.common
    }

    fn run(&self, context: &Context) -> Result<Exit, Error> {
        let body = self.body()?;
        let pull =
            context.pull(&PrArgument { pr: Some(self.pr.clone()), repo: self.repo.clone() })?;
        let (line, answer) = if self.dry_run {
            let url = pull.read(Scope::Conversation)?.url;
            let line = format!("would post {} characters on {url}", body.chars().count());
            (line, json!({ "number": pull.number, "dry_run": true, "body": body }))
        } else {
            let facts = pull.read(Scope::Conversation)?;
            let responder = context.responder(&pull.site, self.cursor_dir.as_deref())?;
            let posted = responder.post(&facts, &body)?;
            let at = posted.at.map(format_time).unwrap_or_default();
            let answer = json!({ "number": pull.number, "id": posted.id, "created_at": at, "url": posted.url });
            (at, answer)
        };
        if self.common.json { output::json(&answer) } else { output::lines([line]) }?;
        Ok(Exit::OK)
    }
}

impl Args {
    fn body(&self) -> Result<String, Error> {
        let read = |path: &Path| {
            input::text(path).map_err(|error| {
                Error::Failed(format!("cannot read the comment from {}: {error}", path.display()))
            })
        };
        let body = match (self.body.as_deref(), &self.body_file) {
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
