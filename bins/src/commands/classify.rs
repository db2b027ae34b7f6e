//! `pr-classify`.

use std::path::{Path, PathBuf};

use chrono::Utc;
use drover_classify::{
    CheckPolicy, Classification, Outcome, VerdictOptions, classify, read_checks,
};
use drover_config::{AuthorComments, PrCheck};
use drover_cursor::CursorFile;
use drover_facts::{Activity, PrFacts, PrNumber, PrState, build};
use drover_forge::Scope;
use serde_json::{Value, json};

use crate::cli::{Command, Common, RepoFlag};
use crate::context::{Context, Pull};
use crate::error::Error;
use crate::exit::Exit;
use crate::input::{self, InputError};
use crate::locate::Repo;
use crate::output;
use crate::settings::{Settings, own_job};

/// Say in one line what there is to do about a pull request now
#[derive(Debug, clap::Parser)]
#[command(name = "pr-classify", version, after_help = AFTER_HELP)]
pub struct Args {
    /// The pull request, as a bare number
    number: PrNumber,
    /// Classify the facts in this file, and ask no forge
    #[arg(long, value_name = "PATH")]
    mock_state: Option<PathBuf>,
    /// Keep the cursor here [default: .sdlc/pr-cursors]
    #[arg(long, value_name = "PATH")]
    cursor_dir: Option<PathBuf>,
    /// Keep comments new while CONFLICTS or CI-FAILED outranks them
    #[arg(long)]
    hold_feedback: bool,
    /// Print the facts for --mock-state to replay, and leave the cursor alone
    #[arg(long)]
    dump_state: bool,
    #[command(flatten)]
    repo: RepoFlag,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
Prints VERDICT reason=\"...\". The first that applies of MERGED, CLOSED, CONFLICTS, CI-FAILED,
NEEDS-RESPONSE, BEHIND, CI-BLOCKED and CLEAN wins; ERROR means that it could not be read.
CLEAN is not readiness to merge: ask pr-ready.

Example:
  pr-classify 38

Exit codes:
  0  every verdict, ERROR included
  1  the cursor cannot be written";

const USAGE: &str = "usage: /sdlc:pr-check <pr-number> [--mock-state <path>] [--cursor-dir <path>]";

impl Command for Args {
    fn common(&self) -> &Common {
        &self.common
    }

    fn misused(error: clap::Error) -> Exit {
        if !error.use_stderr() {
            error.exit();
        }
        let _ = error.print();
        let as_json = std::env::args_os().any(|argument| argument == "--json");
        print(None, &Classification::error(USAGE), as_json).map_or(Exit::ERROR, |()| Exit::OK)
    }

    fn run(&self, context: &Context) -> Result<Exit, Error> {
        let loaded = match &self.mock_state {
            Some(path) => load(path).map(|facts| (facts, None)),
            None => self.fetch(context).map(|(facts, repo)| (facts, Some(repo))).map_err(|error| {
                // The opening words are pr-check's, and scripts match them.
                format!("gh pr view {} --json: {error}", self.number)
            }),
        };
        match loaded {
            Err(reason) => {
                print(Some(self.number), &Classification::error(reason), self.common.json)
            }
            Ok((facts, _)) if self.dump_state => output::json(&facts),
            Ok((facts, repo)) => self.report(context, &facts, repo.as_ref()),
        }?;
        Ok(Exit::OK)
    }
}

impl Args {
    fn fetch(&self, context: &Context) -> Result<(PrFacts, Repo), Error> {
        let pull = Pull { site: context.site(self.repo.repo.as_deref())?, number: self.number };
        let mut facts = pull.read(if self.dump_state { Scope::Full } else { Scope::Verdict })?;
        if !self.dump_state && may_hinge_on_policy(&facts) {
            facts = pull.read(Scope::Full)?;
        }
        let drift = context.local_drift(&pull.site.repo, &facts);
        (facts.ahead, facts.behind) = drift.map(|drift| (drift.ahead, drift.behind)).unzip();
        Ok((facts, pull.site.repo))
    }

    fn report(&self, context: &Context, facts: &PrFacts, repo: Option<&Repo>) -> Result<(), Error> {
        let options = options(context, facts);
        let folder = context.cursor_folder(self.cursor_dir.as_deref(), repo)?;
        let mut file = CursorFile::open(&folder, self.number)?;
        file.damage().inspect(|damage| output::warning(damage));

        let before = file.cursor.clone();
        let read_at = facts.read_at.unwrap_or_else(Utc::now);
        let mut answer = classify(facts, |entry| before.is_new(entry), &options, read_at);
        let held = if self.hold_feedback { answer.outranked_feedback() } else { &[] };
        file.cursor.advance(facts, held, Utc::now());
        file.save()?;

        match self.mock_state {
            Some(_) => answer.reason += " (mock)",
            None => answer.notes.iter().for_each(output::warning),
        }
        print(Some(self.number), &answer, self.common.json).or_else(|unprinted| {
            // Nobody has heard of the new comments, so they are still new.
            file.cursor = before;
            file.save()?;
            Err(unprinted)
        })
    }
}

/// Whether the base's policy is unread, and could waive a check that has not passed.
fn may_hinge_on_policy(facts: &PrFacts) -> bool {
    let checks = read_checks(facts, &CheckPolicy::default(), Utc::now()).checks;
    facts.state == PrState::Open
        && facts.policy.gap().is_some()
        && !facts.policy.is_refused()
        && checks.iter().any(|check| check.outcome != Outcome::Passed && !check.required)
}

fn load(path: &Path) -> Result<PrFacts, String> {
    input::facts(path).map_err(|error| {
        let place = format!("--mock-state {}", path.display());
        if !matches!(error, InputError::NotFound) {
            output::error(format_args!("{place}: {error}"));
        }
        match error {
            InputError::NotFound | InputError::Unreadable(_) => format!("{place}: not found"),
            _ => format!("{place}: malformed JSON"),
        }
    })
}

/// A misconfigured project still gets a verdict, with a warning and the stricter defaults.
fn options(context: &Context, facts: &PrFacts) -> VerdictOptions {
    let fall_back = |mistake: &dyn std::fmt::Display| {
        output::warning(format_args!("{mistake} (using the default)"));
    };
    let root = context.environment.path("PR_CHECK_PROJECT_ROOT");
    let path = root.as_deref().unwrap_or(context.project_root()).join(drover_config::FILE_NAME);
    let text = input::text(&path).unwrap_or_else(|error| {
        if !matches!(error, InputError::NotFound) {
            fall_back(&format_args!("{}: {error}", drover_config::FILE_NAME));
        }
        String::new()
    });
    let (pr_check, mistakes) = PrCheck::parse(&text);
    mistakes.iter().for_each(|mistake| fall_back(mistake));

    let settings = Settings::of(facts, &context.environment).inspect_err(|error| fall_back(error));
    let mut checks = settings.unwrap_or_default().gate.checks;
    checks.own_job = own_job(&context.environment);
    build!(VerdictOptions {
        ignored_authors: pr_check.ignored_authors,
        ignore_pr_author: pr_check.author_comments == AuthorComments::SelfNotes,
        checks,
    })
}

fn print(
    number: Option<PrNumber>,
    answer: &Classification<'_>,
    as_json: bool,
) -> Result<(), Error> {
    if !as_json {
        return output::lines([answer]);
    }
    output::json(&json!({
        "number": number,
        "verdict": answer.verdict,
        "reason": answer.reason,
        "new_activity": answer.new_activity.iter().copied().map(describe).collect::<Vec<_>>(),
        "notes": answer.notes,
    }))
}

fn describe(entry: &Activity) -> Value {
    json!({
        "id": entry.id,
        "kind": entry.kind,
        "author": entry.author_name(),
        "author_is_bot": entry.author.as_ref().is_some_and(|author| author.is_bot),
        "at": entry.at,
        "review_state": entry.review_state,
        "path": entry.location.as_ref().map(|location| &location.path),
        "line": entry.location.as_ref().and_then(|location| location.line),
        "url": entry.url,
        "body": entry.body,
    })
}
