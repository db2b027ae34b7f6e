//! The wait itself, and its answer.

use std::sync::atomic::AtomicBool;

use drover_classify::{Blocker, FinalState};
use drover_facts::{Clock, PrFacts, PrNumber, Sha};
use drover_forge::{Forge, Targets};
use drover_watch::monitor::{Action, Decision};
use drover_watch::{
    Cancellable, Delta, Ending, Row, Standing, Until, Watch, WatchError, WatchOptions,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::monitor::MonitorFlags;
use crate::context::{Context, Site};
use crate::error::Error;
use crate::exit::Exit;
use crate::fleet::Selection;
use crate::gate::GateFlags;

/// A watch, as its observer sees it after each tick.
pub(crate) type Watching<'a> = Watch<'a, dyn Forge, Error>;

/// One wait.
pub(crate) struct Job<'a> {
    pub(crate) selection: &'a Selection,
    pub(crate) gate: &'a GateFlags,
    pub(crate) monitor: &'a MonitorFlags,
    pub(crate) plan: WatchOptions,
    pub(crate) clock: &'a dyn Clock,
    /// Raising it ends the wait as soon as no request is in flight.
    pub(crate) stop: Option<&'a AtomicBool>,
}

/// How the wait ended.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Answer {
    pub(crate) outcome: Ending,
    until: Until,
    #[serde(flatten)]
    pub(crate) decision: Option<Decision>,
    /// The passing failure that kept the last tick from seeing everything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) fault: Option<String>,
    prs: Vec<Report>,
}

/// A pull request's readiness, less the long lists, with its place in the wait.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Report {
    number: PrNumber,
    repository: String,
    url: String,
    title: String,
    head_sha: Option<Sha>,
    ready: bool,
    state: FinalState,
    blockers: Vec<Blocker>,
    next: String,
    action_needed: String,
    /// Why what is waited for cannot happen.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    delta: Option<Delta>,
}

impl Job<'_> {
    /// Waits, and calls `each_tick` after every tick.
    pub(crate) fn run(
        &self,
        context: &Context,
        each_tick: &mut dyn FnMut(&Watching<'_>) -> Result<(), Error>,
    ) -> Result<Answer, Error> {
        let sources = self.sources(context)?;
        let clock = Cancellable::new(self.clock, self.stop);
        let judge = |facts: &PrFacts| self.gate.assess(context, facts, None);
        let mut watch: Watching<'_> =
            Watch::new(&clock, context.meter(), self.plan.clone(), &judge);
        for (site, targets) in &sources {
            watch.add(&site.repo.name.to_string(), &*site.forge, targets.clone());
        }
        let ended = match self.monitor.run(context, self, &sources)? {
            Some(run) => watch.monitor(&run, each_tick),
            None => watch.run(each_tick).map(|outcome| (outcome, None)),
        };
        let (outcome, decision) = ended.map_err(|error| match error {
            WatchError::Caller(error) => error,
            WatchError::Forge(error) => error.into(),
            error => Error::Failed(error.to_string()),
        })?;

        // A wait for a change in many answers with those that changed.
        let woke_for = |row: &Row| match decision.as_ref().and_then(|it| it.state_delta.as_ref()) {
            Some(delta) => delta.omitted > 0 || delta.touches(&row.name),
            None => !row.delta.is_empty(),
        };
        let is_narrowed = self.plan.until == Until::Change
            && outcome == Ending::Happened
            && watch.rows().any(woke_for);
        let rows = watch.rows().filter(|row| !is_narrowed || woke_for(row));
        let shows_changes = self.plan.until == Until::Change && decision.is_none();
        let prs = rows.map(|row| Report::of(row, shows_changes)).collect();
        let fault = watch.fault().map(ToString::to_string);
        Ok(Answer { outcome, until: self.plan.until, decision, fault, prs })
    }

    /// Only a wait for a change takes in pull requests that open later; any other would never end.
    fn sources(&self, context: &Context) -> Result<Vec<(Site, Targets)>, Error> {
        let selection = self.selection;
        let is_everything = selection.prs.is_empty() && selection.filters().is_empty();
        if is_everything && self.plan.until == Until::Change {
            let repos = selection.repositories(context)?.into_iter();
            return repos.map(|repo| Ok((context.connect(repo)?, Targets::Open))).collect();
        }
        let groups = selection.groups(context)?.into_iter().collect::<Result<Vec<_>, _>>()?;
        let named = groups.into_iter().map(|group| {
            (group.site, Targets::Named(group.pulls.iter().map(|pull| pull.number).collect()))
        });
        Ok(named.collect())
    }
}

impl Answer {
    /// What to say when the wait has ended without a look at any pull request.
    pub(super) fn caveat(&self) -> Option<&'static str> {
        match self.decision.as_ref().map(|decision| decision.action) {
            Some(Action::AlreadyStopped) => {
                Some("this monitor has stopped, and did not look; to wait again, pass --resume")
            }
            None if self.prs.is_empty() && self.outcome != Ending::Ceiling => {
                Some("no open pull request matches; name one, or widen the filters")
            }
            _ => None,
        }
    }
}

impl Report {
    pub(super) fn of(row: &Row, shows_changes: bool) -> Self {
        let readiness = &row.readiness;
        Self {
            number: readiness.number,
            repository: readiness.repository.clone(),
            url: readiness.url.clone(),
            title: readiness.title.clone(),
            head_sha: readiness.head_sha.clone(),
            ready: readiness.ready,
            state: readiness.state,
            blockers: readiness.blockers.clone(),
            next: readiness.next.clone(),
            action_needed: readiness.action_needed.clone(),
            reason: match &row.standing {
                Standing::Impossible(reason) => Some(reason.clone()),
                _ => None,
            },
            delta: (shows_changes && !row.delta.is_empty()).then(|| row.delta.clone()),
        }
    }
}

impl From<&Answer> for Exit {
    fn from(answer: &Answer) -> Self {
        match answer.outcome {
            Ending::Happened => Self::OK,
            Ending::Impossible => Self::CANNOT_HAPPEN,
            _ => Self::CEILING,
        }
    }
}
