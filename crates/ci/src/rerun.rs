//! Starts failed jobs again, within a limit that the forge's own count enforces.

use std::collections::BTreeMap;

use drover_classify::Outcome;
use drover_facts::Sha;
use drover_forge::{Attempt, ForgeError, WritePolicy, Written, write_and_confirm};
use drover_gate::Gate;
use schemars::JsonSchema;
use serde::Serialize;

use crate::explain::Failure;

const MAX_RERUNS: u32 = 2;
/// A repeat could start a second attempt.
const ONCE: WritePolicy = WritePolicy { attempts: 1, ..WritePolicy::BACKGROUND };

/// What became of one run.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Rerun {
    /// `None` for an outside check.
    pub run_id: Option<u64>,
    /// Its workflow, or the check.
    pub name: String,
    /// What came of it.
    #[serde(flatten)]
    pub result: RerunResult,
}

/// Whether a run was started again, and as which attempt; or why not.
#[derive(Debug, Serialize, JsonSchema)]
#[expect(missing_docs, reason = "the names say it")]
#[serde(tag = "result", rename_all = "kebab-case")]
pub enum RerunResult {
    Started { attempt: u32 },
    WouldStart { attempt: u32 },
    NotStarted { detail: String },
}

/// Why a run was not started again.
#[derive(Debug, Clone, thiserror::Error)]
enum Refusal {
    #[error("it waits for a person, and a re-run would too")]
    Blocked,
    #[error("an outside service ran it; use its page")]
    Outside,
    #[error("this head has been re-run twice; push a fix")]
    Spent,
    #[error("it is still running; try again when it ends")]
    Running,
    #[error("the forge does not list it for this head; try again")]
    Unlisted,
    #[error("it was asked for, but no new attempt shows yet; look again")]
    Unseen,
    #[error(transparent)]
    Forge(#[from] ForgeError),
}

impl Rerun {
    /// Whether it was not started.
    pub fn was_refused(&self) -> bool {
        matches!(self.result, RerunResult::NotStarted { .. })
    }
}

pub(crate) fn failed_jobs(
    gate: &Gate<'_>,
    head: &Sha,
    failures: &[Failure],
    dry_run: bool,
) -> Vec<Rerun> {
    let refused = |why: Refusal| RerunResult::NotStarted { detail: why.to_string() };
    let (mut runs, mut reruns) = (BTreeMap::new(), Vec::new());
    for Failure { name, workflow, run_id, outcome, .. } in failures {
        let why = match run_id {
            Some(run_id) if *outcome == Outcome::Failed => {
                runs.insert(*run_id, workflow.as_ref().unwrap_or(name).clone());
                continue;
            }
            Some(_) => Refusal::Blocked,
            None => Refusal::Outside,
        };
        reruns.push(Rerun { run_id: *run_id, name: name.clone(), result: refused(why) });
    }
    if runs.is_empty() {
        return reruns;
    }
    let attempts = gate.forge().attempts(head).map_err(Refusal::from);
    for (run_id, name) in runs {
        let next = attempts.clone().and_then(|attempts| next_attempt(&attempts, run_id));
        let result = next.and_then(|attempt| match dry_run {
            true => Ok(RerunResult::WouldStart { attempt }),
            false => start(gate, head, run_id, attempt),
        });
        reruns.push(Rerun { run_id: Some(run_id), name, result: result.unwrap_or_else(refused) });
    }
    reruns
}

/// The number of the attempt that may be started.
fn next_attempt(attempts: &[Attempt], run_id: u64) -> Result<u32, Refusal> {
    if attempts.iter().any(|attempt| attempt.number > MAX_RERUNS) {
        return Err(Refusal::Spent);
    }
    let latest =
        attempts.iter().find(|attempt| attempt.run_id == run_id).ok_or(Refusal::Unlisted)?;
    latest.is_finished.then_some(latest.number + 1).ok_or(Refusal::Running)
}

fn start(gate: &Gate<'_>, head: &Sha, run_id: u64, attempt: u32) -> Result<RerunResult, Refusal> {
    let read_back = |_: Result<&(), &ForgeError>| {
        let attempts = gate.forge().attempts(head).unwrap_or_default();
        Ok(attempts.into_iter().find(|it| it.run_id == run_id && it.number >= attempt))
    };
    match write_and_confirm(
        ONCE,
        gate.clock(),
        || gate.forge().rerun_failed_jobs(run_id),
        read_back,
    )? {
        Written::Shown(_) => Ok(RerunResult::Started { attempt }),
        Written::Accepted(()) => Err(Refusal::Unseen),
    }
}
