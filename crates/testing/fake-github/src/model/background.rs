//! What GitHub does after it has answered. Its clock counts requests, so tests never sleep.

use super::{CheckStatus, PrState, Progress, Repo, Task};

impl Repo {
    /// Runs a task once that many more requests have been answered.
    pub(crate) fn schedule(&mut self, after: u64, task: Task) {
        self.tasks.push((after, task));
    }

    pub(crate) fn start_ci(&mut self, number: u64) {
        let pull = &self.pulls[&number];
        // Workflows do not start on a pull request that conflicts.
        if let Some(ci) = self.ci.as_ref().filter(|_| !pull.conflicts) {
            let task =
                Task::ReportChecks { oid: pull.head.clone(), branch: pull.head_branch.clone() };
            self.schedule(ci.after, task);
        }
    }

    pub(crate) fn tick(&mut self) {
        let due: Vec<_> = self.tasks.extract_if(.., |(wait, _)| *wait == 0).collect();
        self.tasks.iter_mut().for_each(|(wait, _)| *wait -= 1);
        due.into_iter().for_each(|(_, task)| self.perform(task));
        self.tick_queues();
    }

    fn perform(&mut self, task: Task) {
        match task {
            Task::UpdateBranch { number, head, rebase, by } => {
                let pull = &self.pulls[&number];
                if pull.state == PrState::Open && pull.head == head {
                    // A job's own token starts no workflow.
                    let idle = self.ci.take_if(|_| by == "github-actions[bot]");
                    self.catch_up(number, rebase);
                    self.ci = self.ci.take().or(idle);
                    self.pull_mut(number)
                        .pushes
                        .last_mut()
                        .into_iter()
                        .for_each(|push| push.by.clone_from(&by));
                }
            }
            Task::Merge(index) => {
                let request = self.async_merges[index].clone();
                self.async_merges[index].progress = match self.merge_layers(&request) {
                    Ok(Some(tip)) => Progress::Merged(tip),
                    Ok(None) => Progress::Enqueued,
                    Err(refusal) => Progress::Failed(refusal.message),
                };
            }
            Task::LoseQueueEntry(number) => {
                if self.leave_queue(number, None, crate::VIEWER).is_some() {
                    let events = &mut self.pull_mut(number).queue_events;
                    events.truncate(events.len().saturating_sub(2));
                }
            }
            Task::ReportChecks { oid, branch } => {
                let Some(ci) = self.ci.clone().filter(|_| self.commits.contains_key(&oid)) else {
                    return;
                };
                let run = self.run_on(&oid, &branch, "CI");
                ci.checks.iter().for_each(|(name, conclusion)| _ = run.check(name, *conclusion));
            }
            Task::FinishRerun(suite_id) => {
                let checks = self.ci.clone().map(|ci| ci.checks).unwrap_or_default();
                let Some(suite) = self.suite_mut(suite_id) else { return };
                for (name, conclusion) in checks {
                    if suite
                        .checks
                        .iter()
                        .any(|it| it.name == name && it.status == CheckStatus::Queued)
                    {
                        suite.check(&name, conclusion);
                    }
                }
            }
        }
    }

    /// Starts another attempt of a run. Each job that `wanted` picks gives way to a queued one.
    pub(crate) fn rerun(&mut self, suite_id: u64, wanted: impl Fn(&super::CheckRun) -> bool) {
        let Some(suite) = self.suite_mut(suite_id) else { return };
        suite.outcome = None;
        suite.run.iter_mut().for_each(|run| run.attempt += 1);
        let replaced: Vec<_> = suite.checks.extract_if(.., |check| wanted(check)).collect();
        replaced.iter().for_each(|check| _ = suite.queued(&check.name));
        if let Some(ci) = &self.ci {
            self.schedule(ci.after, Task::FinishRerun(suite_id));
        }
    }

    pub(crate) fn suite_mut(&mut self, id: u64) -> Option<&mut super::Suite> {
        self.commits.values_mut().flat_map(|commit| &mut commit.suites).find(|suite| suite.id == id)
    }
}
