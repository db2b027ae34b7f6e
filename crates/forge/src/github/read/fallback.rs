//! Checks for a token that may not read check runs, as fine-grained ones may not.

use drover_facts::{
    Check, CheckKind, CheckSource, PrFacts, PrState, Sha, Time, WorkflowRun, build,
};
use serde::Deserialize;

use super::checks::state;
use crate::ForgeError;
use crate::github::GitHub;

#[derive(Deserialize)]
struct Run {
    id: u64,
    workflow_id: Option<u64>,
    name: Option<String>,
    event: String,
    status: Option<String>,
    conclusion: Option<String>,
    created_at: Option<Time>,
    updated_at: Option<Time>,
    html_url: Option<String>,
}

#[derive(Deserialize)]
struct Status {
    context: String,
    state: String,
    description: Option<String>,
    target_url: Option<String>,
    created_at: Option<Time>,
}

impl GitHub {
    /// Replaces refused sections with what REST will tell. If it refuses too, the gap stays.
    pub(super) fn fall_back_where_refused(&self, facts: &mut PrFacts) {
        let checks = &mut facts.checks;
        let is_refused = checks.rows.is_refused() || checks.runs.is_refused();
        let Some(head) = facts.head_sha.as_ref().filter(|_| is_refused) else { return };
        if facts.state != PrState::Open {
            return;
        }
        let Ok(runs) = self.workflow_runs(head) else { return };
        checks.runs = runs.into();
        if checks.rows.is_refused()
            && let Ok(statuses) = self.statuses(head)
        {
            // The token may read some check runs, and a failure among those still counts.
            let readable = checks.rows.seen().iter().filter(|row| row.kind == CheckKind::CheckRun);
            checks.rows = readable.cloned().chain(statuses).collect::<Vec<_>>().into();
            checks.source = CheckSource::RunsAndStatuses;
            checks.commit.get_or_insert_with(|| head.clone());
        }
    }

    fn workflow_runs(&self, head: &Sha) -> Result<Vec<WorkflowRun>, ForgeError> {
        let request = || self.get(&["actions", "runs"]).query("head_sha", head);
        let runs = self.counted_list::<Run>("workflow_runs", request)?.into_iter().map(|run| {
            build!(WorkflowRun {
                id: run.id,
                workflow_id: run.workflow_id,
                workflow: run.name.unwrap_or_default(),
                event: run.event,
                state: state(&run.status.unwrap_or_default(), run.conclusion.as_deref()),
                created_at: run.created_at,
                updated_at: run.updated_at,
                url: run.html_url,
            })
        });
        Ok(runs.collect())
    }

    fn statuses(&self, head: &Sha) -> Result<Vec<Check>, ForgeError> {
        let request = || self.get(&["commits", head.as_str(), "status"]);
        let statuses =
            self.counted_list::<Status>("statuses", request)?.into_iter().map(|status| {
                build!(Check {
                    name: status.context,
                    kind: CheckKind::Status,
                    state: status.state.into(),
                    url: status.target_url,
                    started_at: status.created_at,
                    description: status.description,
                })
            });
        Ok(statuses.collect())
    }
}
