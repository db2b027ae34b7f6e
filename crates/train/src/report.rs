//! What a run of the train comes to.

use drover_facts::PrNumber;
use drover_shepherd::Landing;
use schemars::JsonSchema;
use serde::Serialize;

/// Where each pull request stands, and the batches that got it there.
#[derive(Debug, Clone, Default)]
pub struct TrainReport {
    /// In the order given.
    pub landings: Vec<Landing>,
    /// In the order in which they were built. Each is one run of CI.
    pub batches: Vec<BatchReport>,
    /// An option that the base's policy has shown to be wrong.
    pub misuse: Option<drover_gate::GateError>,
}

/// One batch.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct BatchReport {
    /// Its own pull request; `None` in a dry run.
    pub number: Option<PrNumber>,
    /// The branch that it is for.
    pub base: String,
    /// Its members, in order.
    pub members: Vec<PrNumber>,
    /// How it went.
    pub result: BatchResult,
}

/// How a batch went.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum BatchResult {
    /// A dry run would build it.
    Planned,
    /// It has no result yet.
    Testing,
    /// It passed.
    Passed,
    /// It failed.
    Failed,
    /// Its result no longer mattered.
    Dropped,
}
