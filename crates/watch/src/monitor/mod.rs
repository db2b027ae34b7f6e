//! A watcher that survives restarts: a reducer from observations to decisions.

mod decision;
mod observation;

use std::time::Duration;

use drover_store::Versioned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::decision::{Action, Decision, Handoff, MonitorStatus, Refusal};
pub use self::observation::{Limits, Observation, TaskStatus, Usage};
use crate::{Delta, fingerprint};

/// All that a monitor remembers. Store it after each observation, before acting on the decision.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Monitor {
    monitor_id: String,
    /// What it watches, in words.
    subject: String,
    status: MonitorStatus,
    seen: Option<Seen>,
    unchanged_runs: u32,
    usage: Usage,
    pending_wake: Option<Wake>,
    acknowledged_wake_id: Option<String>,
    handoff: Option<Handoff>,
}

/// The latest observation that was taken in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Seen {
    probe_sequence: u64,
    fingerprint: String,
    blocker_state: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Wake {
    wake_id: String,
    state_delta: Option<Delta>,
}

impl Versioned for Monitor {
    const VERSION: u64 = 1;
}

impl Monitor {
    /// A monitor that has seen nothing. `subject` says what it watches.
    pub fn new(id: &str, subject: &str) -> Self {
        Self { monitor_id: id.to_owned(), subject: subject.to_owned(), ..Self::default() }
    }

    /// Checks that a stored monitor is the one wanted, and is whole.
    pub fn verify(&self, id: &str, subject: &str) -> Result<(), Refusal> {
        if self.monitor_id != id {
            Err(Refusal::IdCollision(self.monitor_id.clone()))
        } else if self.subject != subject {
            Err(Refusal::ConfigurationDrift(self.subject.clone()))
        } else if self.seen.iter().any(|it| it.fingerprint != fingerprint(&it.blocker_state)) {
            Err(Refusal::Corrupt("the state does not match its fingerprint".to_owned()))
        } else {
            Ok(())
        }
    }

    /// Whether it goes on.
    pub fn status(&self) -> MonitorStatus {
        self.status
    }

    /// The state that it last took in.
    pub fn blocker_state(&self) -> Option<&Value> {
        self.seen.as_ref().map(|seen| &seen.blocker_state)
    }

    /// Whether a wake is still to be acknowledged.
    pub(crate) fn has_pending_wake(&self) -> bool {
        self.pending_wake.is_some()
    }

    /// The pause before the next observation.
    pub fn interval(&self, limits: &Limits) -> Duration {
        limits.interval(self.unchanged_runs)
    }

    /// Ends the redelivery of a wake. Doing so twice is harmless.
    pub fn acknowledge(&mut self, wake_id: &str) -> Result<(), Refusal> {
        if self.pending_wake.take_if(|wake| wake.wake_id == wake_id).is_some() {
            self.acknowledged_wake_id = Some(wake_id.to_owned());
        }
        match self.acknowledged_wake_id.as_deref() == Some(wake_id) {
            true => Ok(()),
            false => Err(Refusal::InvalidAcknowledgement(wake_id.to_owned())),
        }
    }

    /// Takes a paused or stopped monitor up again, with new budgets. What has changed since its
    /// last observation still wakes.
    pub fn resume(&mut self) {
        if self.status != MonitorStatus::Active {
            (self.status, self.handoff) = (MonitorStatus::Active, None);
            (self.unchanged_runs, self.usage) = (0, Usage::default());
        }
    }

    /// Decides on one observation.
    pub fn observe(&mut self, new: &Observation, limits: &Limits) -> Decision {
        let action = self.suppression(new).unwrap_or_else(|| self.take_in(new, limits));
        let is_active = self.status == MonitorStatus::Active;
        Decision {
            action,
            fingerprint: self.seen.iter().map(|seen| seen.fingerprint.as_str()).collect(),
            wake_parent: self.pending_wake.is_some(),
            monitor_status: self.status,
            wake_id: self.pending_wake.as_ref().map(|wake| wake.wake_id.clone()),
            next_interval_seconds: is_active.then(|| self.interval(limits).as_secs()),
            state_delta: self.pending_wake.as_ref().and_then(|wake| wake.state_delta.clone()),
            handoff: self.handoff.clone(),
        }
    }

    /// Why an observation is not taken in, if it is not.
    fn suppression(&self, new: &Observation) -> Option<Action> {
        let is_terminal = new.is_dependency_terminal || new.task_status == TaskStatus::Terminal;
        match self.status {
            MonitorStatus::Active | MonitorStatus::Paused if is_terminal => None,
            _ if self.pending_wake.is_some() => Some(Action::RedeliverPendingWake),
            MonitorStatus::Stopped => Some(Action::AlreadyStopped),
            MonitorStatus::Paused => Some(Action::ManualResumeRequired),
            MonitorStatus::Active => None,
        }
    }

    fn take_in(&mut self, new: &Observation, limits: &Limits) -> Action {
        let seen = Seen {
            probe_sequence: self.seen.as_ref().map_or(0, |it| it.probe_sequence.saturating_add(1)),
            fingerprint: fingerprint(&new.blocker_state),
            blocker_state: new.blocker_state.clone(),
        };
        let last = self.seen.replace(seen.clone());
        let changed = last.as_ref().filter(|last| last.fingerprint != seen.fingerprint);
        self.unchanged_runs = match last.is_some() && changed.is_none() {
            true => self.unchanged_runs.saturating_add(1),
            false => 0,
        };
        self.usage.model_calls = self.usage.model_calls.saturating_add(new.usage_delta.model_calls);
        self.usage.tokens = self.usage.tokens.saturating_add(new.usage_delta.tokens);

        let (action, status, reason) = self.choose(new, limits, last.is_none(), changed.is_some());
        let wakes = matches!(action, Action::StopDependencyTerminal | Action::WakeStateChange);
        self.status = status;
        self.pending_wake = wakes.then(|| Wake {
            wake_id: fingerprint(&json!({
                "monitor_id": self.monitor_id,
                "probe_sequence": seen.probe_sequence,
                "fingerprint": seen.fingerprint,
                "action": action,
            })),
            state_delta: changed.map(|it| Delta::between(&it.blocker_state, &seen.blocker_state)),
        });
        self.handoff = reason.map(|reason| Handoff {
            reason: reason.to_owned(),
            fingerprint: seen.fingerprint,
            blocker_state: seen.blocker_state,
            resume_instruction: new.resume_instruction.clone(),
            resume: "manual".to_owned(),
            question: match &new.task_status {
                TaskStatus::BlockedUserInput(question) => Some(question.clone()),
                _ => None,
            },
        });
        action
    }

    /// The action, the status that follows it, and the reason for a handoff.
    fn choose(
        &self,
        new: &Observation,
        limits: &Limits,
        is_first: bool,
        has_changed: bool,
    ) -> (Action, MonitorStatus, Option<&'static str>) {
        use Action::*;
        use MonitorStatus::{Active, Paused, Stopped};
        let ceiling = limits.reached(self.unchanged_runs, self.usage);
        match &new.task_status {
            TaskStatus::Terminal => (StopTaskTerminal, Stopped, Some("task-terminal")),
            TaskStatus::BlockedUserInput(_) => (PauseUserInput, Paused, Some("blocked-user-input")),
            _ if new.is_dependency_terminal => (StopDependencyTerminal, Stopped, None),
            _ if has_changed => (WakeStateChange, Active, None),
            _ if ceiling.is_some() => (PauseBudget, Paused, ceiling),
            _ if is_first => (BaselineRecorded, Active, None),
            _ => (SuppressUnchanged, Active, None),
        }
    }
}
