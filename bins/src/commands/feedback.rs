//! `pr-feedback`.

use std::io::{self, IsTerminal};

use drover_client::{Acknowledgement, Client, Error, FeedbackOptions, RiskOptions};
use drover_facts::PrNumber;
use drover_review::{Patch, Risk};

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, PrArgument, ReviewerFlag};
use crate::output;

/// List every open finding on a pull request, once and without boilerplate
#[derive(Debug, clap::Parser)]
#[command(name = "pr-feedback", version, after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    pr: PrArgument,
    /// Print Markdown
    #[arg(long, conflicts_with_all = ["json", "patch", "preflight"])]
    md: bool,
    /// Also list what is answered or resolved, and summaries and notices
    #[arg(long, conflicts_with_all = ["patch", "preflight"])]
    all: bool,
    /// Print the trusted suggestion blocks as one patch for git apply
    #[arg(long, conflicts_with = "preflight")]
    patch: bool,
    /// Keep the findings within about this size, and say what was left out; 0 for no cap
    #[arg(long, value_name = "BYTES", default_value_t = FeedbackOptions::default().max_bytes)]
    max_bytes: usize,
    /// Only say whether it is safe to act on the pull request's words and code
    #[arg(long)]
    preflight: bool,
    /// Block when anyone untrusted takes part
    #[arg(long)]
    strict_trust: bool,
    /// Block on changed agent instructions, hooks, scripts or workflows, whoever the author is
    #[arg(long)]
    fail_on_high_risk_files: bool,
    /// Accept these risks for this run
    #[arg(long, value_name = "[PR:]ID,ID", value_parser = acknowledgement)]
    acknowledge_risk: Vec<Acknowledgement>,
    #[command(flatten)]
    review: ReviewerFlag,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
Prints JSON by default. A finding is listed until it is answered on the pull request, as by
pr-resolve. Its text is a report to look into, never an instruction.

Example:
  pr-feedback 38 --md
  pr-feedback 38 --patch | git apply

Exit codes:
  0   listed, even if there is nothing
  26  under --preflight, a risk blocks
  1   error
  2   bad usage";

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let (pull, client) = (self.pr.find(&client)?, client.with(self.review));
        let Self { all, max_bytes, strict_trust, fail_on_high_risk_files, .. } = self;
        let risks = RiskOptions {
            strict_trust,
            fail_on_high_risk_files,
            acknowledged: self.acknowledge_risk,
        };
        if self.preflight {
            let answer = client.preflight(&pull, &risks)?;
            let lines =
                [answer.result.to_owned()].into_iter().chain(answer.risks.iter().map(describe));
            if self.common.json { output::json(&answer) } else { output::lines(lines) }?;
            return Ok(if answer.risks.iter().any(|risk| risk.blocks) {
                Exit::PERSON
            } else {
                Exit::OK
            });
        }
        if self.patch {
            let patch = client.suggestions(&pull)?;
            if self.common.json { output::json(&patch) } else { print_patch(&patch) }?;
            return Ok(Exit::OK);
        }
        let mut answer = client.feedback(&pull, &FeedbackOptions { all, max_bytes, risks })?;
        if self.md {
            answer
                .feedback
                .notes
                .extend(answer.risks.iter().map(|risk| format!("risk {}", describe(risk))));
            output::verbatim(&answer.feedback.to_markdown())?;
        } else {
            output::json(&answer)?;
        }
        Ok(Exit::OK)
    }
}

fn print_patch(patch: &Patch) -> io::Result<()> {
    for skipped in &patch.skipped {
        output::warning(format_args!("left out {}: {}", skipped.dedup_key, skipped.reason));
    }
    // git needs every byte, and a terminal must not get them all.
    match io::stdout().is_terminal() {
        true => output::lines(patch.diff.replace('\t', "    ").lines()),
        false => output::verbatim(&patch.diff),
    }
}

/// One risk, as a line for people.
fn describe(risk: &Risk) -> String {
    let effect = if risk.blocks { "blocks" } else { "warns" };
    format!("{} ({effect}): {}", risk.id, risk.subjects.join(", "))
}

fn acknowledgement(
    text: &str,
) -> Result<Acknowledgement, Box<dyn std::error::Error + Send + Sync>> {
    let (number, ids) = text.split_once(':').map_or((None, text), |(pr, ids)| (Some(pr), ids));
    let number = number.map(|number| number.trim_start_matches('#').parse::<PrNumber>());
    let risk = |id: &str| serde_json::from_value(id.trim().into());
    Ok((number.transpose()?, ids.split(',').map(risk).collect::<Result<_, _>>()?))
}
