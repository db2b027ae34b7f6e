//! `pr-loop`.

use std::path::PathBuf;
use std::time::Duration;

use drover_autopilot::LoopOptions;
use drover_autopilot::authority::Grants;
use drover_client::{Client, Error, LoopRequest, News, input};
use drover_config::CommandLine;
use drover_facts::Sha;
use drover_gate::{Authority, Dollars};
use drover_view::{fleet, loop_report};

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, GateFlags, SelectionFlags, current_branch_by_default};
use crate::output;

/// Drive pull requests to a final state, calling your fixer only when there is work
#[derive(Debug, clap::Parser)]
#[command(name = "pr-loop", version, after_help = AFTER_HELP)]
#[command(mut_arg("prs", current_branch_by_default))]
pub struct Args {
    #[command(flatten)]
    selection: SelectionFlags,
    /// Take the steps that need no waiting, then end
    #[arg(long)]
    once: bool,
    /// Whether it may merge: none, ask or auto; by default drover.merge.authority
    #[arg(long, value_name = "LEVEL")]
    authority: Option<Authority>,
    /// The command that fixes, or the preset claude or codex; by default drover.loop.fixer
    #[arg(long, value_name = "COMMAND")]
    fixer: Option<CommandLine>,
    /// The command that must pass before each push; by default drover.loop.verify
    #[arg(long, value_name = "COMMAND")]
    verify: Option<CommandLine>,
    /// How many fixers may run at once
    #[arg(short, long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    jobs: u8,
    /// How often the fixer may be called for one pull request; by default drover.loop.max_rounds
    #[arg(long, value_name = "N")]
    max_rounds: Option<usize>,
    /// What this run's fixers may spend; by default drover.loop.budget
    #[arg(long, value_name = "DOLLARS")]
    budget: Option<Dollars>,
    /// The longest pause between two looks; it is shorter just after a write
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = input::duration)]
    interval: Duration,
    /// When to stop waiting; a round that has begun is finished
    #[arg(long, value_name = "TIME", default_value = "2h", value_parser = input::duration)]
    timeout: Duration,
    /// How long the fixer may take, and the verify command too
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = input::duration)]
    fixer_timeout: Duration,
    /// How long a reviewer may take to start; one that has started gets 2.5 times this
    #[arg(long, value_name = "TIME", default_value = "8m", value_parser = input::duration)]
    reviewer_timeout: Duration,
    /// Work on other people's pull requests too
    #[arg(long)]
    adopt: bool,
    /// Check out this untrusted head, although it changes instructions, hooks or scripts
    #[arg(long = "trust-head", value_name = "SHA", value_parser = input::commit)]
    trusted_heads: Vec<Sha>,
    /// Under ask: merge this head
    #[arg(long = "approve", value_name = "SHA", value_parser = input::commit)]
    approved: Vec<Sha>,
    /// Record that this head is not to be merged, so that nobody is asked again
    #[arg(long = "decline", value_name = "SHA", value_parser = input::commit)]
    declined: Vec<Sha>,
    /// Under ask: publish no walkthrough
    #[arg(long, conflicts_with = "walkthrough")]
    skip_walkthrough: bool,
    /// Under ask: the command that turns the outline on its input into the walkthrough
    #[arg(long, value_name = "COMMAND")]
    walkthrough: Option<CommandLine>,
    /// Under auto: the assessment of the head's risks
    #[arg(long, value_name = "FILE")]
    assessment: Option<PathBuf>,
    /// A check, workflow or run id that must succeed at the head before a merge
    #[arg(long = "qa-run", value_name = "NAME")]
    qa_runs: Vec<String>,
    /// Land in batches, as pr-train does
    #[arg(long)]
    train: bool,
    /// Hold a lease on the forge against loops on other machines, and emit events
    #[arg(long)]
    coordinate: bool,
    #[command(flatten)]
    gate: GateFlags,
    /// Keep the branch after the merge, on the forge and here
    #[arg(long)]
    keep_branch: bool,
    /// Say what the next step would be, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
One run works in one repository. Each step goes to stderr as it is taken, and each pull request's
report to stdout as soon as it is final.

Example:
  pr-loop 38 --fixer claude --verify 'cargo test' --authority auto

Exit codes, of which the gravest wins:
  0   merged, or ready and handed off
  11  still waiting when the run ended
  26  a person must act
  20  there is work that this run may not do
  1   error
  2   bad usage";

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let Self { once, dry_run, adopt, keep_branch, interval, timeout, jobs, .. } = self;
        let grants = Grants {
            approved: self.approved,
            declined: self.declined,
            qa_runs: self.qa_runs,
            ..Grants::default()
        };
        let request = LoopRequest {
            selection: self.selection.into(),
            options: LoopOptions {
                once,
                dry_run,
                adopt,
                authority: self.authority,
                max_rounds: self.max_rounds,
                budget_usd: self.budget,
                skip_walkthrough: self.skip_walkthrough,
                deadlines: LoopOptions::deadlines_from(self.reviewer_timeout),
                interval,
                timeout,
                jobs: jobs.into(),
                grants,
                ..LoopOptions::default()
            },
            fixer: self.fixer,
            verify: self.verify,
            walkthrough: self.walkthrough,
            fixer_timeout: self.fixer_timeout,
            keep_branch,
            trusted_heads: self.trusted_heads,
            assessment: self.assessment,
            coordinate: self.coordinate,
            train: self.train,
        };
        let as_json = self.common.json;
        let answer =
            client.with(self.gate).on_news(move |news| hear(news, as_json)).drive(&request)?;
        match answer.prs.len() {
            _ if as_json => {
                output::json(&answer).unwrap_or_else(|error| output::failure(&error.into()))
            }
            0 => output::deeds([fleet::NONE]),
            1 => {}
            _ => output::deeds([format!(
                "Total: {}",
                fleet::total(answer.prs.iter().map(|it| it.readiness.group))
            )]),
        }
        Ok(answer.prs.iter().filter_map(|report| report.needs).min().into())
    }
}

fn hear(news: News<'_>, as_json: bool) {
    match news {
        News::Step(Some(number), step) => output::diagnostic(format_args!("#{number} {step}")),
        News::Step(None, step) => output::diagnostic(format_args!("train: {step}")),
        News::Ended(report) if !as_json => {
            output::deeds(loop_report(report, output::reader()).into_iter().chain([String::new()]))
        }
        _ => {}
    }
}
