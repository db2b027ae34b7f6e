//! `pr-logs`.

mod explain;
mod rerun;
mod view;

use chrono::Utc;
use drover_autopilot::CheckFailure;
use drover_classify::{CheckReading, JudgedCheck, Outcome, ReadinessOptions, read_checks};
use drover_facts::{CheckState, PrFacts, PrNumber, Sha};
use drover_forge::{Forge, Scope};
use schemars::JsonSchema;
use serde::Serialize;

use self::explain::Failure;
use self::rerun::Rerun;
use crate::cli::{Command, Common, PrArgument};
use crate::context::{Context, Pull};
use crate::error::Error;
use crate::exit::Exit;
use crate::output;
use crate::settings::Settings;

pub(crate) const USUAL_LINES: u16 = 30;
const LINES_IN_A_BRIEF: usize = 40;

/// Show the part of each failed job's log that explains it
#[derive(Debug, clap::Parser)]
#[command(name = "pr-logs", version, after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    pr: PrArgument,
    /// The most lines to show of each job
    #[arg(long, value_name = "N", default_value_t = USUAL_LINES, value_parser = clap::value_parser!(u16).range(1..))]
    lines: u16,
    /// Also start the failed jobs again, at most twice a head
    #[arg(long)]
    rerun: bool,
    /// Say what would be re-run, and start nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
Example:
  pr-logs 38 --lines 20

Exit codes:
  0   the failures were shown
  10  nothing is red
  1   something could not be read, or a re-run was not started
  2   bad usage";

/// The failed checks of one head, and why each failed.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Answer {
    number: PrNumber,
    head_sha: Sha,
    failures: Vec<Failure>,
    reruns: Vec<Rerun>,
    /// Why there may be more failures than these.
    incomplete: Option<String>,
    /// Whether a check that has not finished could still fail.
    #[serde(skip)]
    is_open_ended: bool,
}

impl Command for Args {
    fn common(&self) -> &Common {
        &self.common
    }

    fn run(&self, context: &Context) -> Result<Exit, Error> {
        let pull = context.pull(&self.pr)?;
        let mut answer = read(context, &pull, self.lines.into())?;
        if self.rerun {
            let Answer { head_sha, failures, .. } = &answer;
            answer.reruns = rerun::failed_jobs(&*pull.site.forge, head_sha, failures, self.dry_run);
        }
        match self.common.json {
            true => output::json(&answer)?,
            false => output::lines(view::lines(&answer))?,
        }
        Ok(answer.exit())
    }
}

/// Explains each red check in at most `lines` lines.
pub(crate) fn read(context: &Context, pull: &Pull, lines: usize) -> Result<Answer, Error> {
    let facts = pull.read(Scope::Full)?;
    let policy = Settings::of(&facts, &context.environment)?.gate;
    let reading = read_checks(&facts, &policy.checks, &policy.review, Utc::now());
    Ok(Answer {
        number: facts.number,
        head_sha: facts.head_sha.clone().unwrap_or_default(),
        failures: explain::all(&*pull.site.forge, &facts, &red(&reading), lines),
        reruns: Vec::new(),
        incomplete: reading.gap.clone(),
        is_open_ended: reading.is_pending() || reading.with(Outcome::Unknown).next().is_some(),
    })
}

/// What a brief says of the named failed checks.
pub(crate) fn for_a_fixer(
    forge: &dyn Forge,
    facts: &PrFacts,
    policy: &ReadinessOptions,
    names: &[String],
) -> Vec<CheckFailure> {
    let reading = read_checks(facts, &policy.checks, &policy.review, Utc::now());
    let mut red = red(&reading);
    red.retain(|check| names.contains(&check.name));
    let brief = |Failure { name, url, step, lines, annotations, description, error, .. }| {
        let mut excerpt: Vec<_> = lines.into_iter().map(|line| line.text).collect();
        if excerpt.is_empty() {
            let notes = annotations.into_iter().map(|it| format!("{}: {}", it.path, it.message));
            excerpt = notes.chain(description).chain(error).collect();
        }
        CheckFailure { name, url, step, excerpt }
    };
    explain::all(forge, facts, &red, LINES_IN_A_BRIEF).into_iter().map(brief).collect()
}

fn red(reading: &CheckReading) -> Vec<&JudgedCheck> {
    let mut red: Vec<_> =
        reading.with(Outcome::Failed).chain(reading.with(Outcome::Blocked)).collect();
    // A cancelled job is usually the victim of one that failed.
    red.sort_by_key(|check| check.state == CheckState::Cancelled);
    red
}

impl Answer {
    /// What could not be read.
    pub(crate) fn gaps(&self) -> Vec<String> {
        let logs = self.failures.iter().filter_map(|failure| failure.error.clone());
        self.incomplete.clone().into_iter().chain(logs).collect()
    }

    fn exit(&self) -> Exit {
        if !self.gaps().is_empty() || self.reruns.iter().any(Rerun::was_refused) {
            Exit::ERROR
        } else if self.failures.is_empty() {
            Exit::NOTHING_RED
        } else {
            Exit::OK
        }
    }
}
