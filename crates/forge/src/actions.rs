//! The REST shapes of Actions, which Gitea took from GitHub.

use drover_facts::{CheckState, Time};
use serde::Deserialize;

use crate::JobStep;

#[derive(Deserialize)]
pub(crate) struct Job {
    pub(crate) id: u64,
    run_id: u64,
    #[cfg(feature = "gitea")]
    #[serde(default)]
    pub(crate) run_attempt: u32,
    name: String,
    status: String,
    conclusion: Option<String>,
    html_url: Option<String>,
    steps: Option<Vec<Step>>,
}

#[derive(Deserialize)]
struct Step {
    name: String,
    conclusion: Option<String>,
    started_at: Option<Time>,
}

impl From<Job> for crate::Job {
    fn from(job: Job) -> Self {
        let steps = job.steps.unwrap_or_default();
        let first = |word| steps.iter().find(|step| step.conclusion.as_deref() == Some(word));
        let failed = ["failure", "timed_out", "cancelled"].into_iter().find_map(first);
        let conclusion = job.conclusion.filter(|word| !word.is_empty());
        Self {
            id: job.id,
            run_id: job.run_id,
            name: job.name,
            state: CheckState::from(conclusion.unwrap_or(job.status)),
            url: job.html_url,
            failed_step: failed
                .map(|step| JobStep { name: step.name.clone(), started_at: step.started_at }),
        }
    }
}
