//! What a wait answers.

use drover_classify::{Blocker, FinalState};
use drover_facts::{PrNumber, Sha};
use drover_watch::monitor::{Action, Decision};
use drover_watch::{Delta, Ending, Row, Standing, Until};
use schemars::JsonSchema;
use serde::Serialize;

/// How the wait ended.
#[derive(Debug, Serialize, JsonSchema)]
pub struct WatchAnswer {
    /// Why it ended.
    pub outcome: Ending,
    pub(super) until: Until,
    #[serde(flatten)]
    pub(super) decision: Option<Decision>,
    /// The passing failure that kept the last tick from seeing everything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) fault: Option<String>,
    pub(super) prs: Vec<WatchReport>,
}

/// A pull request's readiness, less the long lists, with its place in the wait.
#[derive(Debug, Serialize, JsonSchema)]
pub struct WatchReport {
    number: PrNumber,
    repository: String,
    url: String,
    title: String,
    head_sha: Option<Sha>,
    ready: bool,
    state: FinalState,
    group: drover_classify::StateGroup,
    blockers: Vec<Blocker>,
    next: String,
    action_needed: String,
    /// Why what is waited for cannot happen.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    delta: Option<Delta>,
}

impl WatchAnswer {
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

impl WatchReport {
    /// One row of a watch, with what has changed in it if that is to be shown.
    pub fn of(row: &Row, shows_changes: bool) -> Self {
        let readiness = &row.readiness;
        Self {
            number: readiness.number,
            repository: readiness.repository.clone(),
            url: readiness.url.clone(),
            title: readiness.title.clone(),
            head_sha: readiness.head_sha.clone(),
            ready: readiness.ready,
            state: readiness.state,
            group: readiness.group,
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
