//! `pr-reviewers`.

mod answer;

use std::cell::OnceCell;
use std::time::Duration;

use chrono::{TimeDelta, Utc};
use drover_facts::{PrFacts, Sha, SystemClock, Time};
use drover_review::{
    Deadlines, Occasion, Policy, Retrigger, ReviewerStatus, requested_people, reviewer_states,
};
use drover_watch::reviewers::{Ending, Host, WaitOptions, Waiter};

pub(crate) use self::answer::Answer;
use crate::cli::{self, Command, Common, PrArgument};
use crate::context::{Context, Pull};
use crate::error::Error;
use crate::exit::Exit;
use crate::gate::{GateFlags, ReviewerFlag};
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
    #[arg(long, value_name = "SHA", value_parser = cli::commit)]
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
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = super::watch::interval)]
    interval: Duration,
    /// After this, give up on a reviewer that has not started or has stopped moving
    #[arg(long, alias = "soft", value_name = "TIME", default_value = "8m", value_parser = cli::duration)]
    soft_timeout: Duration,
    /// A reviewer that moved this recently is still moving
    #[arg(long, value_name = "TIME", default_value = "3m", value_parser = cli::duration)]
    grace: Duration,
    /// After this, stop whatever is still moving
    #[arg(long, alias = "hard", value_name = "TIME", default_value = "20m", value_parser = cli::duration)]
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

/// Waits for the reviewers of `pull`, whose number `terms` must hold.
pub(crate) fn wait(
    context: &Context,
    pull: &Pull,
    gate: &GateFlags,
    terms: &WaitOptions,
    dry_run: bool,
) -> Result<Ending, Error> {
    let folder = context.state_folder(Some(&pull.site.repo))?;
    let waiter = Waiter::new(&*pull.site.forge, &SystemClock, context.meter(), &folder);
    waiter.wait(terms, &Wiring { context, pull, gate, dry_run, people: OnceCell::new() })
}

struct Wiring<'a> {
    context: &'a Context,
    pull: &'a Pull,
    gate: &'a GateFlags,
    dry_run: bool,
    /// The people who were requested at the first look, if there was nobody else to wait for.
    people: OnceCell<Vec<String>>,
}

impl Host for Wiring<'_> {
    type Error = Error;

    fn policy(&self, facts: &mut PrFacts) -> Result<Policy, Error> {
        let policy = self.gate.complete(self.context, facts)?.gate.review;
        if !policy.reviewers().is_empty() || facts.policy.gap().is_some() {
            return Ok(policy);
        }
        let people = self.people.get_or_init(|| {
            match reviewer_states(facts, &policy, Utc::now()).iter().any(|bot| bot.awaited) {
                true => Vec::new(),
                false => requested_people(facts, &policy),
            }
        });
        policy.with_reviewers(people).map_err(|error| Error::Failed(error.to_string()))
    }

    fn retrigger(
        &self,
        facts: &PrFacts,
        policy: &Policy,
        status: &ReviewerStatus,
        occasion: Occasion,
        quota_until: Option<Time>,
    ) -> Result<Retrigger, Error> {
        let responder = self.context.responder(&self.pull.site, None)?;
        Ok(responder.retrigger(facts, policy, status, occasion, quota_until, self.dry_run)?)
    }
}

impl Command for Args {
    fn common(&self) -> &Common {
        &self.common
    }

    fn run(&self, context: &Context) -> Result<Exit, Error> {
        let ended = match self.wait(context) {
            Err(error @ Error::Usage(_)) => return Err(error),
            ended => ended.inspect_err(|error| output::error(error)),
        };
        let answer = match &ended {
            Ok(ending) => Answer::ended(ending),
            Err(error) => Answer::failed(self.head.as_ref(), error),
        };
        if !self.common.json {
            output::verbatim("PRLOOP_VERDICT ")?;
        }
        output::json(&answer)?;
        Ok(answer.exit)
    }
}

impl Args {
    fn wait(&self, context: &Context) -> Result<Ending, Error> {
        let pull = context.pull(&self.pr)?;
        let span = |duration| TimeDelta::from_std(duration).unwrap_or(TimeDelta::MAX);
        let terms = WaitOptions {
            number: pull.number,
            head: self.head.clone(),
            deadlines: Deadlines {
                soft: span(self.soft_timeout),
                grace: span(self.grace),
                hard: span(self.timeout),
            },
            interval: (!self.once && !self.dry_run).then_some(self.interval),
            retrigger: self.retrigger,
        };
        let ending = wait(context, &pull, &self.review.clone().into(), &terms, self.dry_run)?;
        if ending.reviewers.is_empty() && ending.verdict.exit_code() == 0 {
            output::warning(
                "nobody is configured, requested or running; name them with --reviewers",
            );
        }
        Ok(ending)
    }
}
