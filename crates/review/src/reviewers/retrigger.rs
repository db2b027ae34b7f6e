//! Whether, and how, to ask a reviewer again.

use chrono::TimeDelta;
use drover_facts::{PrFacts, Time};
use schemars::JsonSchema;
use serde::Serialize;

use super::records::Records;
use super::status::{HUMAN, ReviewerState, ReviewerStatus};
use super::wait::Deadlines;
use crate::marker;
use crate::policy::Policy;
use crate::registry::Trigger;

/// How long to sit out a limit whose end was not announced.
const UNANNOUNCED_LIMIT: TimeDelta = TimeDelta::hours(1);

/// Why the caller is thinking of asking.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    /// A push has just landed. Reviewers that a push starts are left to start.
    Pushed,
    /// The user asked, as with `--retrigger`.
    Asked,
    /// A [wait](super::ReviewWait) gave up on it: it never started, or died midway.
    Stalled,
}

/// What to do about one reviewer now.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Retrigger {
    /// Ask it. The first comment is the record, so a kill part-way never asks twice.
    Ask {
        /// Conversation comments to post, in order.
        comments: Vec<String>,
        /// The login to request a review from, before the comments.
        request: Option<String>,
    },
    /// Go on without it.
    Drop {
        /// The conversation comment that records this.
        comment: String,
    },
    /// Do nothing.
    #[serde(rename = "hold")]
    Leave {
        /// Why.
        reason: &'static str,
        /// When it is worth deciding again, if only time stands in the way.
        until: Option<Time>,
    },
}

impl Retrigger {
    /// Whether it asks by a comment that the bot must take for a person's.
    pub fn is_command(&self) -> bool {
        matches!(self, Self::Ask { request: None, .. })
    }

    /// What is left of a command when only a CI job's token could send it. The record stays, so
    /// that a reviewer whom nobody else asks can be dropped.
    #[must_use]
    pub fn unsendable(self, name: &str) -> Self {
        let Self::Ask { comments, request } = self else { return self };
        let text = format!(
            "`{name}` has not reviewed this head, and ignores a CI job's token. A person can ask it."
        );
        let record = comments.first().map(|record| marker::reworded(record, &text));
        Self::Ask { comments: Vec::from_iter(record), request }
    }
}

impl ReviewerStatus {
    /// How long it may show nothing new before it has [stalled](Occasion::Stalled).
    ///
    /// One whose check is running is never asked again, so its wait is doubled instead.
    pub fn patience(&self, deadlines: Deadlines) -> TimeDelta {
        match self.state {
            ReviewerState::Running if self.is_in_flight => {
                deadlines.hard.checked_mul(2).unwrap_or(TimeDelta::MAX)
            }
            ReviewerState::Running => deadlines.hard,
            _ => deadlines.soft,
        }
    }

    /// Whether a check of its own is still running.
    pub fn is_in_flight(&self) -> bool {
        self.is_in_flight
    }

    /// When its limit lifts, if it is limited. One with no announced end is taken to last an hour.
    pub fn limited_until(&self) -> Option<Time> {
        let ReviewerState::Limited { until } = self.state else { return None };
        until.or(self.since.and_then(|at| at.checked_add_signed(UNANNOUNCED_LIMIT)))
    }
}

/// Asks once per reviewer per head, never while it runs, and within its cap.
///
/// What has been asked is read from the pull request. `quota_until` is a limit that the same
/// reviewer has announced on another pull request.
pub fn retrigger(
    facts: &PrFacts,
    policy: &Policy,
    status: &ReviewerStatus,
    occasion: Occasion,
    quota_until: Option<Time>,
    now: Time,
) -> Retrigger {
    use ReviewerState::{Done, Failed, Limited, NotStarted, Running, Skipped};
    let leave = |reason| Retrigger::Leave { reason, until: None };
    let (Some(head), Some(_)) = (&facts.head_sha, facts.activity.known()) else {
        return leave("the comments were not all read, so it may have been asked already");
    };
    let agent = policy.agents().find(|agent| agent.name == status.name);
    let person = status.name.strip_prefix(HUMAN);
    let by_request = Trigger { request: person.map(str::to_owned), ..Trigger::default() };
    let trigger = agent.map_or(&by_request, |agent| &agent.trigger);
    let is_stalled = occasion == Occasion::Stalled;
    if status.lacks.is_none() || (status.state == Done && person.is_some()) {
        return leave("nothing more is wanted from it");
    }
    if status.state == Running && (!is_stalled || person.is_some()) {
        return leave("it is running");
    }

    let records = Records::read(facts, policy, &status.name, trigger.comment.as_deref());
    let sign =
        |text: &str, kind| marker::sign(facts.number, text, kind, &[&status.name, head.as_str()]);
    let (name, commit) = (&status.name, head.short());
    // Asking would start its run again.
    let is_in_flight = status.state == Running && status.is_in_flight;
    if is_in_flight
        || records.trigger.is_some()
        || (trigger.comment.is_none() && trigger.request.is_none())
    {
        let has_refused = matches!(status.state, Limited { .. } | Skipped | Failed);
        let can_drop = person.is_none() && !status.has_reviewed;
        if can_drop && (has_refused || is_stalled) {
            let text = format!(
                "Going on without `{name}`: it has not reviewed {commit} ({}).",
                status.state
            );
            return Retrigger::Drop { comment: sign(&text, marker::DROPPED) };
        }
        return leave(match records.trigger {
            _ if is_in_flight => "it is running",
            Some(_) => "it has been asked once for this head",
            None => "only a push starts it",
        });
    }
    if occasion == Occasion::Pushed && trigger.on_push && matches!(status.state, NotStarted | Done)
    {
        return leave("a push starts it");
    }

    if let until @ Some(_) = status.limited_until().max(quota_until).filter(|until| *until > now) {
        return Retrigger::Leave { reason: "it is out of quota", until };
    }
    let hour = TimeDelta::hours(1);
    let mut recent: Vec<Time> = records.asked.into_iter().filter(|at| now - *at < hour).collect();
    recent.sort_unstable();
    if let Some(excess) = trigger.per_hour.and_then(|cap| recent.len().checked_sub(cap)) {
        let until = recent.get(excess).and_then(|oldest| oldest.checked_add_signed(hour));
        return Retrigger::Leave { reason: "it has been asked as often as an hour allows", until };
    }

    let record = sign(&format!("Asking `{name}` to review {commit}."), marker::TRIGGER);
    let comments = match &trigger.comment {
        Some(command) if trigger.alone => vec![record, command.clone()],
        Some(command) => vec![sign(command, marker::TRIGGER)],
        None => vec![record],
    };
    Retrigger::Ask { comments, request: trigger.request.clone() }
}
