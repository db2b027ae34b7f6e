//! CI, which tests a tree.

use std::time::Duration;

use drover_facts::Time;

use super::pull::{Id, Run, Workflow};
use super::repository::World;
use crate::event::Conclusion;

impl World {
    /// Starts the CI of a new head, which takes the two ids after it.
    pub(super) fn start_ci(&mut self, number: u32, tests: Conclusion) {
        let head = self.pull(number).head();
        if tests != Conclusion::NeverStarts {
            let build = if tests == Conclusion::Skipped { tests } else { Conclusion::Success };
            self.add_run(number, head + 1, Workflow::Build, build);
            self.add_run(number, head + 2, Workflow::Test, tests);
        }
    }

    pub(crate) fn start(&mut self, number: u32, id: Id, workflow: Workflow, tests: Conclusion) {
        self.change(number);
        self.add_run(number, id, workflow, tests);
    }

    /// GitHub tests a head's merge with its base, and Gitea the head alone.
    fn add_run(&mut self, number: u32, id: Id, workflow: Workflow, conclusion: Conclusion) {
        let (head, is_stacked) = (self.pull(number).head(), self.pull(number).parent.is_some());
        let base = if self.setting.is_terse || is_stacked { head } else { self.trunk_tip() };
        let run = self.run(id, workflow, [head, base], self.now);
        self.amend(number).runs.push(Run { is_stacked, conclusion, ..run });
    }

    pub(crate) fn cancel(&mut self, id: Id) {
        let is_due = |run: &Run| run.id == id && !run.has_ended;
        let pull = self.pulls.iter().find(|pull| pull.runs.iter().any(is_due));
        if let Some(number) = pull.map(|pull| pull.number) {
            for run in self.change(number).runs.iter_mut().filter(|run| is_due(run)) {
                (run.has_ended, run.conclusion) = (true, Conclusion::Cancelled);
            }
        }
    }

    pub(crate) fn has_failed_on_trunk(&self, commit: Id) -> bool {
        self.trunk_runs(commit).iter().any(|run| run.result() == Some(Conclusion::Failure))
    }

    /// The runs that a commit of the trunk started.
    pub(super) fn trunk_runs(&self, commit: Id) -> Vec<Run> {
        let run = |(id, workflow)| self.run(id, workflow, [commit; 2], self.graph[commit].at);
        [(commit + 1, Workflow::Build), (commit + 2, Workflow::Test)].map(run).into()
    }

    fn run(&self, id: Id, workflow: Workflow, tested: [Id; 2], began_at: Time) -> Run {
        let is_test = workflow == Workflow::Test;
        let ends_at = began_at + Duration::from_secs(if is_test { 50 } else { 3 });
        Run {
            id,
            commit: tested[0],
            workflow,
            is_stacked: false,
            began_at,
            ends_at,
            has_ended: ends_at <= self.now,
            conclusion: Conclusion::Success,
            is_broken: is_test && self.is_broken(&tested),
        }
    }

    /// Whether the merge of these commits fails the tests.
    pub(crate) fn is_broken(&self, commits: &[Id]) -> bool {
        let has = |change| commits.iter().any(|it| self.graph[*it].changes.contains(change));
        self.breaks
            .iter()
            .any(|(pair, mend)| pair.iter().all(has) && !mend.as_ref().is_some_and(has))
    }
}
