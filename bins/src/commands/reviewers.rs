//! `pr-reviewers`.

use std::time::Duration;

use chrono::TimeDelta;
use drover_client::{Client, Error, ReviewersAnswer, input};
use drover_facts::Sha;
use drover_review::Deadlines;
use drover_watch::reviewers::WaitOptions;

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, PrArgument, ReviewerFlag};
use crate::output;

/// Wait in silence until the reviewers have finished with one head
#[derive(Debug, clap::Parser)]
#[command(name = "pr-reviewers", version, after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    pr: PrArgument,
    #[command(flatten)]
    review: ReviewerFlag,
    /// The head to wait on; by default the present one
    #[arg(long, value_name = "SHA", value_parser = input::commit)]
    head: Option<Sha>,
    /// Look once. The deadlines run on from earlier calls at this head
    #[arg(long)]
    once: bool,
    /// First ask again, once for this head, whoever has not reviewed; drop a bot that then stays dark
    #[arg(long)]
    retrigger: bool,
    /// Show what --retrigger would post, look once, and post nothing
    #[arg(long)]
    dry_run: bool,
    /// The pause between looks
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = input::interval)]
    interval: Duration,
    /// After this, give up on a reviewer that has not started or has stopped moving
    #[arg(long, alias = "soft", value_name = "TIME", default_value = "8m", value_parser = input::duration)]
    soft_timeout: Duration,
    /// A reviewer that moved this recently is still moving
    #[arg(long, value_name = "TIME", default_value = "3m", value_parser = input::duration)]
    grace: Duration,
    /// After this, stop whatever is still moving
    #[arg(long, alias = "hard", value_name = "TIME", default_value = "20m", value_parser = input::duration)]
    timeout: Duration,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
With no names it waits for drover.reviewers, and for bots that are requested or running; failing
those, for the people who are requested. It prints one line: PRLOOP_VERDICT and a JSON object,
or with --json the object alone.

Example:
  pr-reviewers 38 --reviewers coderabbit,human:maya --head \"$(git rev-parse HEAD)\"

Exit codes:
  0   CONVERGED_WAIT       every reviewer has finished
  10  HEAD_CHANGED
  20  STALL_NEVER_STARTED  also when limited or skipped; run again with --retrigger
  21  STALL_DIED_MIDWAY    run again with --retrigger
  22  STALL_SLOW           run again with a longer --timeout
  99  STILL_WAITING        only under --once
  3   PR_GONE              closed or merged
  4   ERROR
  2   bad usage";

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let client = client.with(self.review);
        let span = |duration| TimeDelta::from_std(duration).unwrap_or(TimeDelta::MAX);
        let (soft, grace, hard) = (span(self.soft_timeout), span(self.grace), span(self.timeout));
        let ended = self.pr.find(&client).and_then(|pull| {
            let options = WaitOptions {
                number: pull.number,
                head: self.head.clone(),
                deadlines: Deadlines { soft, grace, hard },
                interval: (!self.once && !self.dry_run).then_some(self.interval),
                retrigger: self.retrigger,
                dry_run: self.dry_run,
            };
            client.reviewers(&pull, &options)
        });
        let ended = match ended {
            Err(error) if error.is_usage() => return Err(error),
            ended => ended.inspect_err(output::failure),
        };
        let answer = match &ended {
            Ok(ending) => ReviewersAnswer::ended(ending),
            Err(error) => ReviewersAnswer::failed(self.head.as_ref(), error),
        };
        if !self.common.json {
            output::verbatim("PRLOOP_VERDICT ")?;
        }
        output::json(&answer)?;
        Ok(Exit(answer.exit))
    }
}
