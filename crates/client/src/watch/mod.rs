//! `pr-watch`.

mod answer;
mod monitor;

use std::io;
use std::sync::atomic::AtomicBool;

use drover_facts::SystemClock;
use drover_forge::Targets;
use drover_locate::{RepoClient, Selection};
use drover_watch::{Cancellable, Ending, Row, Until, Watch, WatchOptions};

pub use self::answer::{WatchAnswer, WatchReport};
pub use self::monitor::MonitorOptions;
use crate::client::Client;
use crate::error::Error;

/// One wait.
#[derive(Default)]
pub struct WatchRequest<'a> {
    /// The pull requests.
    pub selection: Selection,
    /// What to wait for, and how long.
    pub plan: WatchOptions,
    /// Makes the watch one that survives a restart.
    pub monitor: Option<MonitorOptions>,
    /// Raising it ends the wait as soon as no request is in flight.
    pub stop: Option<&'a AtomicBool>,
}

impl Client {
    /// Waits, and calls `each_tick` after every tick.
    pub fn watch(
        &self,
        request: &WatchRequest<'_>,
        each_tick: &mut dyn FnMut(&Watch<'_>) -> io::Result<()>,
    ) -> Result<WatchAnswer, Error> {
        let sources = self.sources(request)?;
        let clock = Cancellable::new(&SystemClock, request.stop);
        let gates =
            sources.iter().map(|(origin, _)| self.gate(origin)).collect::<Result<Vec<_>, _>>()?;
        let mut watch = Watch::new(&clock, self.meter.clone(), request.plan.clone());
        for ((origin, targets), gate) in sources.iter().zip(&gates) {
            watch.add(&origin.repo.name.to_string(), gate, targets.clone());
        }
        let ended = match &request.monitor {
            Some(monitor) => {
                let folder = self.state_folder(sources.first().map(|(origin, _)| &origin.repo))?;
                watch.monitor(
                    &monitor.run(&folder, &request.selection, &request.plan, &sources)?,
                    each_tick,
                )
            }
            None => watch.run(each_tick).map(|outcome| (outcome, None)),
        };
        let (outcome, decision) = ended?;

        // A wait for a change in many answers with those that changed.
        let woke_for = |row: &Row| match decision.as_ref().and_then(|it| it.state_delta.as_ref()) {
            Some(delta) => delta.omitted > 0 || delta.touches(&row.name),
            None => !row.delta.is_empty(),
        };
        let is_narrowed = request.plan.until == Until::Change
            && outcome == Ending::Happened
            && watch.rows().any(woke_for);
        let rows = watch.rows().filter(|row| !is_narrowed || woke_for(row));
        let shows_changes = request.plan.until == Until::Change && decision.is_none();
        let prs = rows.map(|row| WatchReport::of(row, shows_changes)).collect();
        let fault = watch.fault().map(ToString::to_string);
        let answer = WatchAnswer { outcome, until: request.plan.until, decision, fault, prs };
        answer.caveat().inspect(|caveat| self.warning(caveat));
        Ok(answer)
    }

    /// Only a wait for a change takes in pull requests that open later; any other would never end.
    fn sources(&self, request: &WatchRequest<'_>) -> Result<Vec<(RepoClient, Targets)>, Error> {
        let selection = &request.selection;
        let is_everything = selection.prs.is_empty() && selection.filters().is_empty();
        if is_everything && request.plan.until == Until::Change {
            let repos = selection.repositories(&self.locator)?.into_iter();
            return repos.map(|repo| Ok((self.locator.connect(repo)?, Targets::Open))).collect();
        }
        let groups = selection.groups(&self.locator)?.into_iter().collect::<Result<Vec<_>, _>>()?;
        let named = groups.into_iter().map(|group| {
            (group.origin, Targets::Named(group.pulls.iter().map(|pull| pull.number).collect()))
        });
        Ok(named.collect())
    }
}
