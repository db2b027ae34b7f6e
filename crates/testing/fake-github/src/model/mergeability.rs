//! What GitHub works out about a pull request from its checks, reviews and rules.

use super::{
    Branch, CheckRun, CheckStatus, Commit, MergeState, Mergeable, PrState, PullRequest, Repo,
    RequiredCheck, ReviewDecision, ReviewState, Rules, Status, StatusState, Suite, Thread,
};

/// A row of the status check rollup.
#[derive(Clone, Copy)]
pub(crate) enum Row<'a> {
    Check(&'a Suite, &'a CheckRun),
    Status(&'a Status),
}

impl Row<'_> {
    pub(crate) fn state(self) -> StatusState {
        match self {
            Self::Status(status) => status.state,
            Self::Check(_, check) => match (check.status, check.conclusion) {
                (CheckStatus::Completed, Some(end)) if end.passes() => StatusState::Success,
                (CheckStatus::Completed, _) => StatusState::Failure,
                _ => StatusState::Pending,
            },
        }
    }

    fn answers(self, required: &RequiredCheck) -> bool {
        match self {
            Self::Status(status) => status.context == required.context,
            Self::Check(suite, check) => {
                check.name == required.context
                    && required.app_id.is_none_or(|id| id == suite.app.id)
            }
        }
    }

    /// Whether a later run of the same workflow and event reports the same name.
    fn is_replaced(self, commit: &Commit) -> bool {
        let Self::Check(suite, check) = self else { return false };
        fn origin(suite: &Suite) -> (u64, Option<(u64, &str)>) {
            (suite.app.id, suite.run.as_ref().map(|run| (run.workflow_id, run.event.as_str())))
        }
        commit.suites.iter().any(|later| {
            later.id > suite.id
                && origin(later) == origin(suite)
                && later.checks.iter().any(|other| other.name == check.name)
        })
    }
}

/// The worst state among some rows, replaced ones included.
pub(crate) fn combined_state<'a>(rows: impl Iterator<Item = Row<'a>>) -> StatusState {
    rows.map(Row::state).max().unwrap_or(StatusState::Pending)
}

impl Commit {
    pub(crate) fn checks(&self) -> impl Iterator<Item = (&Suite, &CheckRun)> {
        self.suites.iter().flat_map(|suite| suite.checks.iter().map(move |check| (suite, check)))
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let shown = self.checks().filter(|(suite, _)| suite.is_in_rollup());
        let checks = shown.map(|(suite, check)| Row::Check(suite, check));
        checks.chain(self.statuses.iter().map(Row::Status))
    }
}

impl Repo {
    /// The branch whose rules and queue apply. A native stack follows its trunk.
    pub(crate) fn governing_branch(&self, pull: &PullRequest) -> Option<&Branch> {
        self.branches.get(self.stack_of(pull.number).map_or(&pull.base_branch, |stack| &stack.base))
    }

    pub(crate) fn rules_for(&self, pull: &PullRequest) -> impl Iterator<Item = &Rules> {
        self.governing_branch(pull).into_iter().flat_map(Branch::rules)
    }

    pub(crate) fn is_required(&self, pull: &PullRequest, row: Row<'_>) -> bool {
        self.rules_for(pull).flat_map(|rules| &rules.checks).any(|required| row.answers(required))
    }

    pub(crate) fn behind_by(&self, pull: &PullRequest) -> usize {
        let base = self.branches.get(&pull.base_branch);
        base.map_or(0, |base| self.distance(&base.tip, &pull.head).1)
    }

    pub(crate) fn must_update(&self, pull: &PullRequest) -> bool {
        self.rules_for(pull).any(|rules| rules.strict)
            && self.queue_for(pull).is_none()
            && self.behind_by(pull) > 0
    }

    pub(crate) fn read_mergeable(&self, pull: &PullRequest, request: u64) -> Mergeable {
        let computing = pull.computing.read(request) == Some(true);
        pull.mergeable.read(request).unwrap_or(if computing || pull.state != PrState::Open {
            Mergeable::Unknown
        } else if pull.conflicts {
            Mergeable::Conflicting
        } else {
            Mergeable::Mergeable
        })
    }

    pub(crate) fn read_merge_state(&self, pull: &PullRequest, request: u64) -> MergeState {
        let mergeable = self.read_mergeable(pull, request);
        let mut rows = self.tested_commit(pull).into_iter().flat_map(Commit::rows);
        pull.merge_state.read(request).unwrap_or_else(|| match mergeable {
            Mergeable::Unknown => MergeState::Unknown,
            Mergeable::Conflicting => MergeState::Dirty,
            _ if pull.draft => MergeState::Draft,
            _ if self.must_update(pull) => MergeState::Behind,
            _ if self.unmet_rule(pull).is_some() => MergeState::Blocked,
            _ if rows.any(|row| row.state() != StatusState::Success) => MergeState::Unstable,
            _ => MergeState::Clean,
        })
    }

    /// Null where the base requires no review, whatever the reviews say.
    pub(crate) fn review_decision(&self, pull: &PullRequest) -> Option<ReviewDecision> {
        let needed = self.rules_for(pull).map(|rules| rules.approvals).max().filter(|n| *n > 0)?;
        let mut verdicts = pull.verdicts();
        verdicts.retain(|review| self.is_writer(&review.author));
        Some(if verdicts.iter().any(|review| review.state == ReviewState::ChangesRequested) {
            ReviewDecision::ChangesRequested
        } else if verdicts.len() >= needed {
            ReviewDecision::Approved
        } else {
            ReviewDecision::ReviewRequired
        })
    }

    /// The test merge commit decides where it has a status, and otherwise the head.
    fn tested_commit(&self, pull: &PullRequest) -> Option<&Commit> {
        self.commits.get(pull.test_merge.as_ref().unwrap_or(&pull.head))
    }

    /// The first protection rule that stands in the way, as a refusal words it.
    pub(crate) fn unmet_rule(&self, pull: &PullRequest) -> Option<String> {
        let head = self.tested_commit(pull)?;
        for required in self.rules_for(pull).flat_map(|rules| &rules.checks) {
            let rows = head.rows().filter(|row| row.answers(required) && !row.is_replaced(head));
            let how = match rows.map(Row::state).max() {
                Some(StatusState::Success) => continue,
                None | Some(StatusState::Expected) => "expected",
                Some(StatusState::Pending) => "in progress",
                Some(_) => "failing",
            };
            return Some(format!("Required status check \"{}\" is {how}.", required.context));
        }
        let decision = pull.review_decision.last().unwrap_or_else(|| self.review_decision(pull));
        if decision.is_some_and(|decision| decision != ReviewDecision::Approved) {
            return Some(
                "At least 1 approving review is required by reviewers with write access.".into(),
            );
        }
        let unresolved = self.rules_for(pull).any(|rules| rules.resolved_threads)
            && !pull.threads.iter().all(Thread::is_resolved);
        unresolved.then(|| "All comments must be resolved.".into())
    }
}
