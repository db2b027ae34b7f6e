//! Starts failed jobs again, within a limit that the forge's own count enforces.

use std::collections::BTreeMap;
use std::time::Duration;

use drover_classify::Outcome;
use drover_facts::Sha;
use drover_forge::{Attempt, Forge};
use schemars::JsonSchema;
use serde::Serialize;

use super::explain::Failure;

const MAX_RERUNS: u32 = 2;
/// The pauses before each look for the new attempt.
const READ_BACK_MILLIS: [u64; 5] = [0, 250, 1000, 2000, 4000];

/// What became of one run.
#[derive(Serialize, JsonSchema)]
pub(super) struct Rerun {
    pub(super) run_id: Option<u64>,
    pub(super) name: String,
    #[serde(flatten)]
    pub(super) result: RerunResult,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "result", rename_all = "kebab-case")]
pub(super) enum RerunResult {
    Started { attempt: u32 },
    WouldStart { attempt: u32 },
    NotStarted { detail: String },
}

impl Rerun {
    pub(super) fn was_refused(&self) -> bool {
        matches!(self.result, RerunResult::NotStarted { .. })
    }
}

pub(super) fn failed_jobs(
    forge: &dyn Forge,
    head: &Sha,
    failures: &[Failure],
    dry_run: bool,
) -> Vec<Rerun> {
    let mut runs = BTreeMap::new();
    let mut reruns = Vec::new();
    for failure in failures {
        let name = failure.workflow.as_ref().unwrap_or(&failure.name).clone();
        let detail = match failure.run_id {
            Some(run_id) if failure.outcome == Outcome::Failed => {
                runs.insert(run_id, name);
                continue;
            }
            Some(_) => "it waits for a person, and a re-run would too",
            None => "an outside service ran it; use its page",
        };
        let result = RerunResult::NotStarted { detail: detail.into() };
        reruns.push(Rerun { run_id: failure.run_id, name: failure.name.clone(), result });
    }
    if runs.is_empty() {
        return reruns;
    }
    let attempts = forge.attempts(head).map_err(|error| error.to_string());
    for (run_id, name) in runs {
        let next = attempts.clone().and_then(|attempts| next_attempt(&attempts, run_id));
        let result = next.and_then(|attempt| match dry_run {
            true => Ok(RerunResult::WouldStart { attempt }),
            false => start(forge, head, run_id, attempt).map(|()| RerunResult::Started { attempt }),
        });
        let result = result.unwrap_or_else(|detail| RerunResult::NotStarted { detail });
        reruns.push(Rerun { run_id: Some(run_id), name, result });
    }
    reruns
}

/// The number of the attempt that may be started, or why none may.
fn next_attempt(attempts: &[Attempt], run_id: u64) -> Result<u32, String> {
    if attempts.iter().any(|attempt| attempt.number > MAX_RERUNS) {
        return Err("this head has been re-run twice; push a fix".into());
    }
    match attempts.iter().find(|attempt| attempt.run_id == run_id) {
        Some(attempt) if attempt.is_finished => Ok(attempt.number + 1),
        Some(_) => Err("it is still running; try again when it ends".into()),
        None => Err("the forge does not list it for this head; try again".into()),
    }
}

/// The read-back decides, since a reply can be lost after the run has started.
fn start(forge: &dyn Forge, head: &Sha, run_id: u64, number: u32) -> Result<(), String> {
    let refusal = forge.rerun_failed_jobs(run_id).err();
    if let Some(error) = refusal.as_ref().filter(|error| !error.may_have_landed()) {
        return Err(error.to_string());
    }
    let shows = |millis| {
        std::thread::sleep(Duration::from_millis(millis));
        let attempts = forge.attempts(head).unwrap_or_default();
        attempts.iter().any(|attempt| attempt.run_id == run_id && attempt.number >= number)
    };
    if READ_BACK_MILLIS.into_iter().any(shows) {
        return Ok(());
    }
    let unseen = || "it was asked for, but no new attempt shows yet; look again".to_owned();
    Err(refusal.map_or_else(unseen, |error| error.to_string()))
}
