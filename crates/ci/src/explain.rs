//! Finds what explains each red check.

use std::thread;

use drover_classify::{CheckPolicy, JudgedCheck, Outcome, read_checks};
use drover_excerpt::{Line, Options, excerpt};
use drover_facts::{Annotation, AnnotationLevel, Check, CheckState, PrFacts, Time, build};
use drover_forge::{Forge, ForgeError, Job};
use schemars::JsonSchema;
use serde::Serialize;

/// How many logs are read at once.
const WIDTH: usize = 4;

/// One red job or check.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Failure {
    /// Its name.
    pub name: String,
    /// Its workflow.
    pub workflow: Option<String>,
    /// Failed or blocked.
    pub outcome: Outcome,
    /// The forge's own word.
    pub state: CheckState,
    /// Its page.
    pub url: Option<String>,
    /// `None` for an outside check.
    pub run_id: Option<u64>,
    /// What an outside check says of itself.
    pub description: Option<String>,
    /// The step that failed.
    pub step: Option<String>,
    /// The lines of its log that explain it.
    pub lines: Vec<Line>,
    /// Its annotations.
    pub annotations: Vec<Annotation>,
    /// Why its job or log could not be read.
    pub error: Option<String>,
}

pub(crate) fn all(
    forge: &dyn Forge,
    facts: &PrFacts,
    red: &[&JudgedCheck],
    lines: usize,
) -> Vec<Failure> {
    let explain_each = |checks: &[&JudgedCheck]| -> Vec<Failure> {
        checks.iter().flat_map(|check| one(forge, facts, check, lines)).collect()
    };
    thread::scope(|scope| {
        let shares = red.chunks(red.len().div_ceil(WIDTH).max(1));
        let workers: Vec<_> = shares.map(|share| scope.spawn(|| explain_each(share))).collect();
        let finished = workers.into_iter().map(|worker| worker.join());
        finished
            .flat_map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

fn one(forge: &dyn Forge, facts: &PrFacts, check: &JudgedCheck, lines: usize) -> Vec<Failure> {
    let row = check.row.and_then(|row| facts.checks.rows.seen().get(row));
    let failure = Failure {
        name: check.name.clone(),
        workflow: check.workflow.clone(),
        outcome: check.outcome,
        state: check.state.clone(),
        url: check.url.clone(),
        run_id: check.run_id,
        description: row.and_then(|row| row.description.clone()),
        step: None,
        lines: Vec::new(),
        annotations: row.map(|row| row.annotations.clone()).unwrap_or_default(),
        error: None,
    };
    let jobs = match (row, &facts.head_sha, check.run_id) {
        (Some(row), Some(head), _) => forge.job(head, row).map(Vec::from_iter),
        // The token may see a run, and not the checks that stand for its jobs.
        (None, _, Some(run_id)) => forge.jobs(run_id).map(failed),
        _ => Ok(Vec::new()),
    };
    let mut failures = match jobs {
        Err(error) => vec![Failure { error: Some(error.to_string()), ..failure }],
        Ok(jobs) if jobs.is_empty() => vec![failure],
        Ok(jobs) => (jobs.into_iter())
            .map(|job| {
                let mut failure = Failure { run_id: Some(job.run_id), ..failure.clone() };
                if row.is_none() {
                    (failure.name, failure.state) = (job.name.clone(), job.state.clone());
                    failure.url = job.url.clone().or(failure.url);
                }
                failure.error = failure.read_log(forge, &job, lines).err().map(|it| it.to_string());
                failure
            })
            .collect(),
    };
    // With no log they are all that there is, and the facts hold only the first few.
    for failure in
        failures.iter_mut().filter(|it| it.lines.is_empty() && !it.annotations.is_empty())
    {
        if let Some(Ok(annotations)) = row.and_then(|row| row.id).map(|id| forge.annotations(id)) {
            failure.annotations = annotations;
        }
        failure.annotations.sort_by_key(|it| it.level != Some(AnnotationLevel::Failure));
        failure.annotations.truncate(lines);
    }
    failures
}

/// The jobs that would count as failed if they could be seen as checks.
fn failed(jobs: Vec<Job>) -> Vec<Job> {
    let mut facts = PrFacts::default();
    let row = |job: &Job| build!(Check { name: job.id.to_string(), state: job.state.clone() });
    facts.checks.rows = jobs.iter().map(row).collect::<Vec<_>>().into();
    let reading =
        read_checks(&facts, &CheckPolicy::default(), &Default::default(), Time::default());
    reading.with(Outcome::Failed).filter_map(|check| jobs.get(check.row?).cloned()).collect()
}

impl Failure {
    /// The log's lines, or failing those whatever else explains it.
    pub fn excerpt(&self) -> Vec<String> {
        if !self.lines.is_empty() {
            return self.lines.iter().map(|line| line.text.clone()).collect();
        }
        let notes = self.annotations.iter().map(|it| format!("{}: {}", it.path, it.message));
        notes.chain(self.description.clone()).chain(self.error.clone()).collect()
    }

    fn read_log(&mut self, forge: &dyn Forge, job: &Job, lines: usize) -> Result<(), ForgeError> {
        self.step = job.failed_step.as_ref().map(|step| step.name.clone());
        let Some(log) = forge.job_log(job.id)? else { return Ok(()) };
        let mut options = Options::new(lines);
        let started_at = job.failed_step.as_ref().and_then(|step| step.started_at);
        options.failed_since = started_at.map(|at| at.format("%Y-%m-%dT%H:%M:%S").to_string());
        let found = excerpt(log, &options)
            .map_err(|error| ForgeError::Interrupted(format!("the log was cut off ({error})")))?;
        self.step = self.step.take().or(found.step);
        self.lines = found.lines;
        Ok(())
    }
}
