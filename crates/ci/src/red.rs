//! The red checks of one head.

use drover_classify::{JudgedCheck, Outcome};
use drover_facts::{CheckState, PrNumber, Sha};
use drover_gate::{Gate, Judgement};
use schemars::JsonSchema;
use serde::Serialize;

use crate::explain::{self, Failure};
use crate::rerun::{self, Rerun};

/// The failed checks of one head, and why each failed.
#[derive(Debug, Serialize, JsonSchema)]
pub struct RedChecks {
    /// The pull request.
    pub number: PrNumber,
    /// Its head.
    pub head_sha: Sha,
    /// Each red job or check.
    pub failures: Vec<Failure>,
    /// What became of each run that was to be started again.
    pub reruns: Vec<Rerun>,
    /// Why there may be more failures than these.
    pub incomplete: Option<String>,
    /// Whether a check that has not finished could still fail.
    #[serde(skip)]
    pub is_open_ended: bool,
}

impl RedChecks {
    /// Explains each red check that is `wanted`, in at most `lines` lines.
    pub fn of(
        gate: &Gate<'_>,
        judgement: &Judgement,
        lines: usize,
        wanted: impl Fn(&JudgedCheck) -> bool,
    ) -> Self {
        let (facts, reading) = (&judgement.facts, judgement.checks());
        let red = reading.with(Outcome::Failed).chain(reading.with(Outcome::Blocked));
        let mut red: Vec<_> = red.filter(|check| wanted(check)).collect();
        // A cancelled job is usually the victim of one that failed.
        red.sort_by_key(|check| check.state == CheckState::Cancelled);
        Self {
            number: facts.number,
            head_sha: facts.head_sha.clone().unwrap_or_default(),
            failures: explain::all(gate.forge(), facts, &red, lines),
            reruns: Vec::new(),
            incomplete: reading.gap.clone(),
            is_open_ended: reading.is_pending() || reading.with(Outcome::Unknown).next().is_some(),
        }
    }

    /// Starts the failed jobs again, and notes what came of each run.
    pub fn rerun(&mut self, gate: &Gate<'_>, dry_run: bool) {
        self.reruns = rerun::failed_jobs(gate, &self.head_sha, &self.failures, dry_run);
    }

    /// What could not be read.
    pub fn gaps(&self) -> Vec<String> {
        let logs = self.failures.iter().filter_map(|failure| failure.error.clone());
        self.incomplete.clone().into_iter().chain(logs).collect()
    }
}
