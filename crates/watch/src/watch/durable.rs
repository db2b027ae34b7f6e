//! A watch whose wakes go through a stored [`Monitor`].

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use drover_store::{Locked, Stored};
use serde::Deserialize;
use serde_json::{Value, json};

use super::run::Watch;
use crate::error::WatchError;
use crate::monitor::{
    Action, Decision, Limits, Monitor, MonitorStatus, Observation, Refusal, TaskStatus, Usage,
};
use crate::{Ending, Snapshot};

/// Long enough for a run that was just killed to let go.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

/// One run of a monitor.
#[derive(Debug, Clone, Default)]
pub struct MonitorRun {
    /// The monitor's name.
    pub id: String,
    /// Its file, which stays locked for the whole run.
    pub path: PathBuf,
    /// What it watches, in words that are the same on every run.
    pub subject: String,
    /// Whether every run names the same pull requests. Otherwise those that end are let go.
    pub is_subject_fixed: bool,
    /// Its pace and ceilings.
    pub limits: Limits,
    /// The wake to acknowledge first.
    pub acknowledged_wake_id: Option<String>,
    /// Whether to take a paused or stopped monitor up again.
    pub resume: bool,
    /// The state of the task that waits.
    pub task_status: TaskStatus,
    /// What the task has spent since the last run.
    pub usage_delta: Usage,
    /// What a handoff will say.
    pub resume_instruction: String,
}

impl Watch<'_> {
    /// Waits until the monitor wakes, pauses or stops. Each decision is stored before it is given.
    ///
    /// There is no decision when time ran out before the forge could be read.
    pub fn monitor(
        &mut self,
        run: &MonitorRun,
        each_tick: &mut dyn FnMut(&Self) -> io::Result<()>,
    ) -> Result<(Ending, Option<Decision>), WatchError> {
        let file = Locked::acquire(&run.path, LOCK_PATIENCE)?;
        let mut monitor = load(&file, run)?;
        let remembered = monitor.blocker_state().and_then(|it| BTreeMap::deserialize(it).ok());
        self.board.remembered = remembered.unwrap_or_default();
        self.reread_remembered();

        // Putting a monitor away, or hearing that it has stopped, works while the forge is down.
        let is_over =
            run.task_status != TaskStatus::Resumable || monitor.status() == MonitorStatus::Stopped;
        let (mut usage_delta, mut latest) = (run.usage_delta, None);
        loop {
            let blocker_state = match monitor.blocker_state().filter(|_| is_over) {
                Some(stored) => Some(stored.clone()),
                None => {
                    self.tick(&|_, _| ())?;
                    each_tick(self)?;
                    let stored = monitor.blocker_state().filter(|_| monitor.has_pending_wake());
                    self.blocker_state(run).or_else(|| stored.cloned())
                }
            };
            if let Some(blocker_state) = blocker_state {
                let observation = Observation {
                    blocker_state,
                    resume_instruction: run.resume_instruction.clone(),
                    task_status: run.task_status.clone(),
                    is_dependency_terminal: self.settled().is_some(),
                    usage_delta: std::mem::take(&mut usage_delta),
                };
                let decision = monitor.observe(&observation, &run.limits);
                file.write(&monitor)?;
                if let Some(ending) = self.ending_by(&decision) {
                    return Ok((ending, Some(decision)));
                }
                latest = Some(decision);
            }
            if let Some(ending) = self.wait(monitor.interval(&run.limits)) {
                return Ok((ending, latest));
            }
        }
    }

    /// What has left the open list since the last run is read once more, to say how it ended.
    fn reread_remembered(&mut self) {
        let board = &self.board;
        let numbers = board.remembered.keys().filter_map(|it| it.rsplit('#').next()?.parse().ok());
        for number in numbers {
            for (source, _) in board.repositories.iter().enumerate().filter(|it| it.1.is_whole) {
                if board.remembered.contains_key(&board.name((source, number))) {
                    self.poller.reread(source, number);
                }
            }
        }
    }

    /// The snapshots by name, if this tick saw enough to say.
    fn blocker_state(&self, run: &MonitorRun) -> Option<Value> {
        let board = &self.board;
        if self.fault().is_some() {
            return None;
        }
        let mut state = BTreeMap::new();
        for name in board.unread.iter().map(|key| board.name(*key)) {
            let snapshot = board.remembered.get(&name)?.clone();
            state.insert(name, snapshot);
        }
        // A base that moves matters to the task only through the blockers that follow from it.
        let rows = self.rows().filter(|row| run.is_subject_fixed || !row.has_ended());
        state.extend(
            rows.map(|row| (row.name.clone(), Snapshot { base_sha: None, ..row.snapshot.clone() })),
        );
        Some(json!(state))
    }

    fn ending_by(&self, decision: &Decision) -> Option<Ending> {
        match (decision.action, decision.monitor_status) {
            (Action::PauseBudget | Action::ManualResumeRequired, _) => Some(Ending::Ceiling),
            (_, MonitorStatus::Active) if !decision.wake_parent => None,
            _ if decision.wake_parent => self.settled().or(Some(Ending::Happened)),
            _ => Some(Ending::Happened),
        }
    }
}

fn load(file: &Locked, run: &MonitorRun) -> Result<Monitor, WatchError> {
    let corrupt = |why: String| Refusal::Corrupt(format!("{}: {why}", file.path().display()));
    let mut monitor = match file.read::<Monitor>()? {
        Stored::Missing => Monitor::new(&run.id, &run.subject),
        Stored::Found(monitor) => monitor,
        Stored::Damaged(why) => return Err(corrupt(why).into()),
    };
    monitor.verify(&run.id, &run.subject).map_err(|refusal| match refusal {
        Refusal::Corrupt(why) => corrupt(why),
        refusal => refusal,
    })?;
    let before = monitor.clone();
    if let Some(wake_id) = &run.acknowledged_wake_id {
        monitor.acknowledge(wake_id)?;
    }
    if run.resume {
        monitor.resume();
    }
    if monitor != before {
        file.write(&monitor)?;
    }
    Ok(monitor)
}
