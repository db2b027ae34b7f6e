//! The flags of `--monitor`.

use drover_forge::Targets;
use drover_watch::MonitorRun;
use drover_watch::monitor::{Limits, TaskStatus, Usage};
use serde_json::json;

use super::job::Job;
use crate::context::{Context, Site};
use crate::error::Error;

const LONGEST_ID: usize = 100;

/// The flags of a durable watch.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Monitor")]
pub(crate) struct MonitorFlags {
    /// Keep the watch under this name, so that a restart loses no wake and repeats none
    #[arg(long, value_name = "ID", value_parser = id)]
    pub(crate) monitor: Option<String>,
    /// Acknowledge this wake, then wait for the next
    #[arg(long, value_name = "WAKE_ID", requires = "monitor")]
    pub(crate) ack: Option<String>,
    /// What a handoff tells whoever takes the task up
    #[arg(long, value_name = "TEXT", requires = "monitor")]
    resume_instruction: Option<String>,
    /// Pause it, and store this question for the user
    #[arg(long, value_name = "QUESTION", requires = "monitor", group = "control")]
    pause: Option<String>,
    /// Stop it, because the task is over
    #[arg(long, requires = "monitor", group = "control")]
    stop: bool,
    /// Take it up again after a pause or a stop
    #[arg(long, requires = "monitor", group = "control")]
    resume: bool,
    /// Pause after this many ticks in a row with no change [default: 32]
    #[arg(long, value_name = "N", requires = "monitor")]
    max_unchanged_runs: Option<u32>,
    /// Pause once --used-calls add up to this [default: 16]
    #[arg(long, value_name = "N", requires = "monitor")]
    max_model_calls: Option<u64>,
    /// Pause once --used-tokens add up to this [default: 1000000]
    #[arg(long, value_name = "N", requires = "monitor")]
    max_tokens: Option<u64>,
    /// The model calls spent since the last run
    #[arg(long, value_name = "N", requires = "monitor")]
    used_calls: Option<u64>,
    /// The tokens spent since the last run
    #[arg(long, value_name = "N", requires = "monitor")]
    used_tokens: Option<u64>,
}

impl MonitorFlags {
    /// `None` without `--monitor`.
    pub(super) fn run(
        &self,
        context: &Context,
        job: &Job<'_>,
        sources: &[(Site, Targets)],
    ) -> Result<Option<MonitorRun>, Error> {
        let Some(name) = &self.monitor else { return Ok(None) };
        let id = id(name).map_err(Error::Usage)?;
        let folder = context.state_folder(sources.first().map(|(site, _)| &site.repo))?;
        let usual = Limits::default();
        let limits = Limits {
            fast_interval: job.plan.interval,
            max_unchanged_runs: self.max_unchanged_runs.unwrap_or(usual.max_unchanged_runs),
            max_model_calls: self.max_model_calls.unwrap_or(usual.max_model_calls),
            max_tokens: self.max_tokens.unwrap_or(usual.max_tokens),
        };
        let task_status = match &self.pause {
            Some(question) => TaskStatus::BlockedUserInput(question.clone()),
            None if self.stop => TaskStatus::Terminal,
            None => TaskStatus::Resumable,
        };
        let subject = subject(job, sources);
        let resume_instruction = self
            .resume_instruction
            .clone()
            .unwrap_or_else(|| format!("Run pr-watch for {subject} with --monitor {id} --resume"));
        let mut run =
            MonitorRun { limits, task_status, resume_instruction, subject, ..Default::default() };
        run.path = folder.join("monitors").join(format!("{id}.json"));
        run.id = id;
        run.is_subject_fixed = !job.selection.prs.is_empty();
        run.acknowledged_wake_id.clone_from(&self.ack);
        run.resume = self.resume;
        run.usage_delta = Usage {
            model_calls: self.used_calls.unwrap_or(0),
            tokens: self.used_tokens.unwrap_or(0),
        };
        Ok(Some(run))
    }
}

/// The same words however the pull requests were spelt or ordered.
fn subject(job: &Job<'_>, sources: &[(Site, Targets)]) -> String {
    let names = sources.iter().flat_map(|(site, targets)| match targets {
        Targets::Named(numbers) if !job.selection.prs.is_empty() => {
            numbers.iter().map(|number| format!("{}#{number}", site.repo.name)).collect()
        }
        _ => vec![format!("--repo {}", site.repo.name)],
    });
    let mut words: Vec<_> =
        names.map(|it| it.to_lowercase()).chain(job.selection.filters()).collect();
    words.sort();
    format!("{} --until {}", words.join(" "), json!(job.plan.until).as_str().unwrap_or_default())
}

/// An id names a file.
fn id(text: &str) -> Result<String, String> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.:#@".contains(letter);
    let is_id = text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.len() <= LONGEST_ID
        && text.chars().all(is_plain);
    is_id.then(|| text.to_owned()).ok_or_else(|| {
        format!("write up to {LONGEST_ID} letters, digits and -_.:#@, starting with one of the first two")
    })
}
