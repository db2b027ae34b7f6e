//! `pr-comment`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use drover_facts::{PrNumber, format_time};
use drover_forge::Scope;
use schemars::JsonSchema;
use serde::Serialize;

use crate::cli::{Command, Common, PrArgument, RepoFlag};
use crate::context::{Context, Pull};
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

/// What was posted, or would be.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Answer {
    Posted {
        number: PrNumber,
        id: String,
        /// The time that the forge gave it.
        created_at: String,
        url: Option<String>,
    },
    Rehearsed {
        number: PrNumber,
        dry_run: bool,
        body: String,
        #[serde(skip)]
        page: String,
    },
}

/// Posts `body`, and records it as our own.
pub(crate) fn post(
    context: &Context,
    pull: &Pull,
    body: &str,
    cursor_dir: Option<&Path>,
    dry_run: bool,
) -> Result<Answer, Error> {
    let (number, facts) = (pull.number, pull.read(Scope::Conversation)?);
    if dry_run {
        return Ok(Answer::Rehearsed { number, dry_run, body: body.to_owned(), page: facts.url });
    }
    let posted = context.responder(&pull.site, cursor_dir)?.post(&facts, body)?;
    let created_at = posted.at.map(format_time).unwrap_or_default();
    Ok(Answer::Posted { number, id: posted.id, created_at, url: posted.url })
}

impl Command for Args {
    fn common(&self) -> &Common {
        &self.common
    }

    fn run(&self, context: &Context) -> Result<Exit, Error> {
        let body = self.body()?;
        let pull =
            context.pull(&PrArgument { pr: Some(self.pr.clone()), repo: self.repo.clone() })?;
        let printed = match post(context, &pull, &body, self.cursor_dir.as_deref(), self.dry_run)? {
            answer if self.common.json => output::json(&answer),
            Answer::Posted { created_at, .. } => output::lines([created_at]),
            Answer::Rehearsed { page, .. } => {
                output::lines([format!("would post {} characters on {page}", body.chars().count())])
            }
        };
        match printed {
            // A caller that saw a failure would post it again.
            Err(error) if !self.dry_run => output::warning(format_args!("posted, but {error}")),
            printed => printed?,
        }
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
