//! `pr-watch`.

mod monitor;
mod view;

use std::collections::HashSet;
use std::io;
use std::time::Duration;

use drover_client::{Client, Error, WatchAnswer, WatchReport, WatchRequest, input};
use drover_facts::{Clock, SystemClock, Time};
use drover_watch::{Ending, Until, Watch, WatchOptions};
use schemars::JsonSchema;
use serde::Serialize;

use self::monitor::MonitorFlags;
use self::view::Live;
use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, GateFlags, SelectionFlags, word};
use crate::output;

const USUAL_TIMEOUT: Duration = Duration::from_hours(6);
/// A monitor's own ceilings come first.
const MONITOR_TIMEOUT: Duration = Duration::from_hours(7 * 24);

/// Wait, for almost no quota, until checks finish or pull requests merge or change
#[derive(Debug, clap::Parser)]
#[command(name = "pr-watch", version, after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    selection: SelectionFlags,
    /// What to wait for
    #[arg(long, value_name = "EVENT", default_value = "change", value_parser = word::<Until>(["checks", "merged", "change"]))]
    until: Until,
    /// End at the first failed check, or the first pull request that cannot get there
    #[arg(long)]
    fail_fast: bool,
    /// Print a line of JSON for each change, and go on
    #[arg(long, conflicts_with = "monitor")]
    follow: bool,
    /// The pause between ticks
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = input::interval)]
    interval: Duration,
    /// When to give up; 0 looks once [default: 6h, or 168h for a monitor]
    #[arg(long, value_name = "TIME", value_parser = input::duration)]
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
    Baseline(&'a WatchReport),
    /// It has changed.
    Change(&'a WatchReport),
    /// The wait is over.
    End(&'a WatchAnswer),
}

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let Self { until, fail_fast, interval, .. } = self;
        let monitor = self.durable.options();
        let usual = if monitor.is_some() { MONITOR_TIMEOUT } else { USUAL_TIMEOUT };
        let deadline = Some(SystemClock.now() + self.timeout.unwrap_or(usual));
        let plan = WatchOptions { until, fail_fast, follow: self.follow, interval, deadline };
        let request = WatchRequest { selection: self.selection.into(), plan, monitor, stop: None };

        let can_redraw =
            !self.common.verbose && client.locator.environment.get("TERM") != Some("dumb");
        let terminal = output::terminal().filter(|_| !(self.common.json || self.follow));
        let mut live = terminal.map(|terminal| Live::new(terminal, can_redraw));
        let mut announced = HashSet::new();
        let answer = client.with(self.gate).watch(&request, &mut |watch| match &mut live {
            Some(live) => live.draw(watch),
            None if self.follow => follow(watch, &mut announced),
            None => Ok(()),
        })?;
        match live {
            Some(live) if request.monitor.is_none() => live.finish(&answer),
            _ if self.follow => event(Happening::End(&answer)),
            _ => output::json(&answer),
        }?;
        Ok(match answer.outcome {
            Ending::Happened => Exit::OK,
            Ending::Impossible => Exit::CANNOT_HAPPEN,
            Ending::Ceiling | Ending::Cancelled => Exit::CEILING,
        })
    }
}

/// Prints each pull request when it is first seen, and whenever it changes.
fn follow(watch: &Watch<'_>, announced: &mut HashSet<String>) -> io::Result<()> {
    let before = std::mem::replace(announced, watch.rows().map(|row| row.name.clone()).collect());
    for row in watch.rows() {
        if !row.delta.is_empty() {
            event(Happening::Change(&WatchReport::of(row, true)))?;
        } else if !before.contains(&row.name) {
            event(Happening::Baseline(&WatchReport::of(row, false)))?;
        }
    }
    Ok(())
}

fn event(what: Happening<'_>) -> io::Result<()> {
    output::json(&Event { what, at: SystemClock.now() })
}
