//! Verbs for checks and statuses.

use super::Pr;
use crate::model::{
    Annotation, App, CheckRun, CheckStatus, Clock, Conclusion, Log, Repo, Status, StatusState,
    Step, Suite, WorkflowRun,
};

const USUAL_WORKFLOW: &str = "CI";

impl Pr<'_> {
    /// Finishes a job of the head's latest `CI` run, adding the run and the job if need be.
    pub fn check(&mut self, name: &str, conclusion: Conclusion) -> &mut CheckRun {
        self.workflow(USUAL_WORKFLOW).check(name, conclusion)
    }

    /// Starts a job of the head's latest `CI` run.
    pub fn running(&mut self, name: &str) -> &mut CheckRun {
        self.workflow(USUAL_WORKFLOW).running(name)
    }

    /// The latest run of a workflow on the head, or a new one.
    pub fn workflow(&mut self, name: &str) -> &mut Suite {
        let named = |suite: &Suite| suite.run.as_ref().is_some_and(|run| run.workflow == name);
        match self.head_commit().suites.iter().rposition(named) {
            Some(place) => self.suite_at(place),
            None => self.new_run(name),
        }
    }

    /// Starts another run of a workflow on the head. It is queued, with no jobs.
    pub fn new_run(&mut self, workflow: &str) -> &mut Suite {
        let (head, branch, clock) =
            (self.head.clone(), self.head_branch.clone(), self.clock.clone());
        let suite = self.repo.run_on(&head, &branch, workflow);
        suite.created_at = clock.now();
        suite.clock = clock;
        suite
    }

    /// The suite of an App other than Actions on the head. A new one is queued and empty.
    pub fn app(&mut self, slug: &str) -> &mut Suite {
        match self.head_commit().suites.iter().rposition(|suite| suite.app.slug == slug) {
            Some(place) => self.suite_at(place),
            None => {
                let suite = Suite::new(&self.clock, slug, &self.head_branch);
                self.head_commit().suites.push_mut(suite)
            }
        }
    }

    /// Sets a commit status on the head.
    pub fn status(&mut self, context: &str, state: StatusState) -> &mut Status {
        self.status_on(&self.head.clone(), context, state)
    }

    /// Sets a commit status on the test merge commit, as some outside services do.
    pub fn test_merge_status(&mut self, context: &str, state: StatusState) -> &mut Status {
        let (base, head) = (self.repo.tip(&self.base_branch), self.head.clone());
        let oid = self
            .test_merge
            .clone()
            .unwrap_or_else(|| self.repo.new_commit(&[&base, &head], "Test merge"));
        self.test_merge = Some(oid.clone());
        self.status_on(&oid, context, state)
    }

    fn status_on(&mut self, oid: &str, context: &str, state: StatusState) -> &mut Status {
        let status = Status {
            id: self.clock.id(),
            context: context.into(),
            state,
            description: None,
            target_url: Some(format!("https://ci.example.com/builds/{}", self.number)),
            creator: "ci-service".into(),
            created_at: self.clock.now(),
        };
        let statuses = &mut self.repo.commit_mut(oid).statuses;
        statuses.retain(|earlier| earlier.context != context);
        statuses.push_mut(status)
    }

    fn suite_at(&mut self, place: usize) -> &mut Suite {
        let clock = self.clock.clone();
        let suite = &mut self.head_commit().suites[place];
        suite.clock = clock;
        suite
    }
}

impl Repo {
    /// Starts a `push` run of a workflow on a branch's tip.
    pub fn new_run(&mut self, branch: &str, workflow: &str) -> &mut Suite {
        self.run_on(&self.tip(branch), branch, workflow).event("push")
    }

    pub(crate) fn run_on(&mut self, oid: &str, branch: &str, workflow: &str) -> &mut Suite {
        let mut suite = Suite::new(&self.clock, "github-actions", branch);
        let id = self.clock.id();
        suite.run = Some(WorkflowRun {
            id,
            workflow: workflow.into(),
            workflow_id: App::id_for(workflow),
            event: "pull_request".into(),
            number: id % 1_000_000_000,
            attempt: 1,
        });
        self.commit_mut(oid).suites.push_mut(suite)
    }
}

impl Suite {
    fn new(clock: &Clock, app: &str, branch: &str) -> Self {
        Self {
            id: clock.id(),
            app: App::named(app),
            run: None,
            branch: branch.into(),
            checks: Vec::new(),
            outcome: None,
            created_at: clock.now(),
            clock: clock.clone(),
        }
    }

    /// Finishes the check run of that name, adding it if need be.
    pub fn check(&mut self, name: &str, conclusion: Conclusion) -> &mut CheckRun {
        let now = Some(self.clock.now());
        let check = self.named(name);
        (check.status, check.conclusion) = (CheckStatus::Completed, Some(conclusion));
        (check.started_at, check.completed_at) = (check.started_at.or(now), now);
        check
    }

    /// Starts the check run of that name, adding it if need be.
    pub fn running(&mut self, name: &str) -> &mut CheckRun {
        let now = Some(self.clock.now());
        let check = self.named(name);
        (check.status, check.conclusion) = (CheckStatus::InProgress, None);
        (check.started_at, check.completed_at) = (now, None);
        check
    }

    /// Adds a queued check run, even if another has its name. The verbs then act on the new one.
    pub fn queued(&mut self, name: &str) -> &mut CheckRun {
        self.checks.push_mut(CheckRun {
            id: self.clock.id(),
            name: name.into(),
            status: CheckStatus::Queued,
            conclusion: None,
            started_at: None,
            completed_at: None,
            title: None,
            summary: None,
            text: None,
            details_url: None,
            annotations: Vec::new(),
            steps: Vec::new(),
            log: Log::Missing,
            forbidden: false,
        })
    }

    /// Ends the suite whatever its jobs say, as a run that is held for approval or fails to start.
    pub fn conclude(&mut self, conclusion: Conclusion) -> &mut Self {
        self.outcome = Some((CheckStatus::Completed, Some(conclusion)));
        self
    }

    /// Sets the event that started the workflow run. The rollup leaves out the jobs of some, such as
    /// `workflow_dispatch`.
    pub fn event(&mut self, event: &str) -> &mut Self {
        self.run.as_mut().expect("a workflow run").event = event.into();
        self
    }

    /// Makes its App a private one, whose checks can be read and whose name cannot.
    pub fn private_app(&mut self) -> &mut Self {
        self.app.private = true;
        self
    }

    /// The workflow run's id.
    pub fn run_id(&self) -> u64 {
        self.run.as_ref().expect("a workflow run").id
    }

    fn named(&mut self, name: &str) -> &mut CheckRun {
        // A suite that was requested again waits only until its App reports.
        self.outcome.take_if(|(status, _)| *status == CheckStatus::Queued);
        match self.checks.iter().rposition(|check| check.name == name) {
            Some(place) => &mut self.checks[place],
            None => self.queued(name),
        }
    }
}

impl CheckRun {
    /// Adds a failure annotation on the job as a whole.
    pub fn annotate(&mut self, message: &str) -> &mut Self {
        self.annotate_at(".github", 1, message)
    }

    /// Adds a failure annotation on a line.
    pub fn annotate_at(&mut self, path: &str, line: u64, message: &str) -> &mut Self {
        self.annotations.push(Annotation {
            level: "FAILURE".into(),
            path: path.into(),
            line,
            title: None,
            message: message.into(),
        });
        self
    }

    /// Adds the annotation of a job that never started because a payment failed.
    pub fn billing_blocked(&mut self) -> &mut Self {
        self.annotate(
            "The job was not started because recent account payments have failed or your \
             spending limit needs to be increased.",
        )
    }

    /// Sets the title and summary of its output.
    pub fn output(&mut self, title: &str, summary: &str) -> &mut Self {
        (self.title, self.summary) = (Some(title.into()), Some(summary.into()));
        self
    }

    /// Adds a finished step.
    pub fn step(&mut self, name: &str, conclusion: Conclusion) -> &mut Self {
        self.steps.push(Step {
            name: name.into(),
            conclusion: Some(conclusion),
            started_at: self.started_at,
            completed_at: self.completed_at,
        });
        self
    }

    /// Gives it a log of about `bytes`: `line` over and over, then `tail`. It is never held whole.
    pub fn long_log(&mut self, line: &str, bytes: u64, tail: &str) -> &mut Self {
        self.log = Log::Generated { line: format!("{line}\n"), bytes, tail: tail.into() };
        self
    }

    /// Sets its log.
    pub fn log(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.log = Log::Text(text.as_ref().to_vec());
        self
    }
}

impl Status {
    /// Sets its description.
    pub fn describe(&mut self, description: &str) -> &mut Self {
        self.description = Some(description.into());
        self
    }
}
