//! `pr-watch`.

mod job;
mod monitor;
mod view;

use std::collections::HashSet;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use drover_facts::{Clock, SystemClock, Time};
use drover_watch::{Until, WatchOptions};
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::job::{Answer, Job};
use self::job::{Report, Watching};
pub(crate) use self::monitor::MonitorFlags;
use self::view::Live;
use crate::cli::{self, Command, Common};
use crate::context::Context;
use crate::error::Error;
use crate::exit::Exit;
use crate::fleet::Selection;
use crate::gate::GateFlags;
use crate::output::{self, Terminal};

const USUAL_TIMEOUT: Duration = Duration::from_hours(6);
/// A monitor's own ceilings come first.
const MONITOR_TIMEOUT: Duration = Duration::from_hours(7 * 24);

/// Wait, for almost no quota, until checks finish or pull requests merge or change
#[derive(Debug, clap::Parser)]
#[command(name = "pr-watch", version, after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// What to wait for
    #[arg(long, value_name = "EVENT", default_value = "change", value_parser = until())]
    until: Until,
    /// End at the first failed check, or the first pull request that cannot get there
    #[arg(long)]
    fail_fast: bool,
    /// Print a line of JSON for each change, and go on
    #[arg(long, conflicts_with = "monitor")]
    follow: bool,
    /// The pause between ticks
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = interval)]
    interval: Duration,
    /// When to give up; 0 looks once [default: 6h, or 168h for a monitor]
    #[arg(long, value_name = "TIME", value_parser = cli::duration)]
    timeout: Option<Duration>,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    durable: MonitorFlags,
}

const AFTER_HELP: &str = "\
A pipe gets nothing until the end, and then one line of JSON. A terminal gets a live table.

Examples:
  pr-watch 38 --until checks --fail-fast
  pr-watch --monitor fleet --ack \"$wake_id\"

Exit codes:
  0    it happened, or a monitor woke; checks that finished may be red, so read `state`
  20   it cannot: closed, ejected, conflicting, or red under --fail-fast
  124  the timeout, or a monitor's ceiling
  1    error
  2    bad usage";

/// One line of `--follow`.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Event<'a> {
    #[serde(flatten)]
    what: Happening<'a>,
    at: Time,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Happening<'a> {
    /// A pull request is seen for the first time.
    Baseline(&'a Report),
    /// It has changed.
    Change(&'a Report),
    /// The wait is over.
    End(&'a Answer),
}

impl Command for Args {
    fn common(&self) -> &Common {
        &self.common
    }

    fn run(&self, context: &Context) -> Result<Exit, Error> {
        let is_monitor = self.durable.monitor.is_some();
        let usual = if is_monitor { MONITOR_TIMEOUT } else { USUAL_TIMEOUT };
        let plan = WatchOptions {
            until: self.until,
            fail_fast: self.fail_fast,
            follow: self.follow,
            interval: self.interval,
            deadline: Some(SystemClock.now() + self.timeout.unwrap_or(usual)),
        };
        let (selection, gate, monitor) = (&self.selection, &self.gate, &self.durable);
        let job = Job { selection, gate, monitor, plan, clock: &SystemClock, stop: None };

        let can_redraw = !context.is_verbose() && context.environment.get("TERM") != Some("dumb");
        let terminal = Terminal::detect(&context.environment);
        let terminal = terminal.filter(|_| !(self.common.json || self.follow));
        let mut live = terminal.map(|terminal| Live::new(terminal, can_redraw));
        let mut announced = HashSet::new();
        let answer: Answer = job.run(context, &mut |watch| match &mut live {
            Some(live) => live.draw(watch),
            None if self.follow => follow(watch, &mut announced),
            None => Ok(()),
        })?;

        answer.caveat().inspect(|caveat| output::warning(caveat));
        match live {
            Some(live) if !is_monitor => live.finish(&answer),
            _ if self.follow => event(Happening::End(&answer)),
            _ => output::json(&answer),
        }?;
        Ok(Exit::from(&answer))
    }
}

/// Prints each pull request when it is first seen, and whenever it changes.
fn follow(watch: &Watching<'_>, announced: &mut HashSet<String>) -> Result<(), Error> {
    let before = std::mem::replace(announced, watch.rows().map(|row| row.name.clone()).collect());
    for row in watch.rows() {
        if !row.delta.is_empty() {
            event(Happening::Change(&Report::of(row, true)))?;
        } else if !before.contains(&row.name) {
            event(Happening::Baseline(&Report::of(row, false)))?;
        }
    }
    Ok(())
}

fn event(what: Happening<'_>) -> Result<(), Error> {
    output::json(&Event { what, at: SystemClock.now() })
}

fn until() -> impl TypedValueParser<Value = Until> {
    let words = PossibleValuesParser::new(["checks", "merged", "change"]);
    words.try_map(|word| serde_json::from_value::<Until>(word.into()))
}

pub(crate) fn interval(text: &str) -> Result<Duration, String> {
    let interval = cli::duration(text)?;
    (!interval.is_zero()).then_some(interval).ok_or_else(|| "give a pause above zero".to_owned())
}
