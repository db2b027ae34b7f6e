//! What is said of the platform.

use drover_facts::{PrNumber, Sha, one_line};
use schemars::JsonSchema;
use serde::Serialize;

/// The answer. Its text is safe to print.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Health {
    /// `owner/name`.
    pub repo: Option<String>,
    /// The pull request that was measured.
    pub pr: Option<PrNumber>,
    /// The two signals together.
    pub verdict: HealthVerdict,
    /// What the pull request showed.
    pub self_measured: Measured,
    /// Why nothing was measured, such as `head_too_fresh`.
    pub self_measured_reason: Option<&'static str>,
    /// What was looked at.
    pub checks_run: ChecksRun,
    /// What looked wrong.
    pub anomalies: Vec<Anomaly>,
    /// The reads that failed. None is an anomaly.
    pub probe_errors: Vec<ProbeError>,
    /// What the status site says of the services that count.
    pub status_page: PageState,
    /// Its words, or why it is unknown.
    pub status_page_detail: String,
    /// Where it was read.
    pub status_page_url: Option<String>,
    /// The head that was measured.
    pub head_sha: Option<Sha>,
    /// Its branch.
    pub head_ref: Option<String>,
    /// Its age.
    pub head_age_seconds: Option<i64>,
    /// The forge's view of merging it, such as `BLOCKED`.
    pub merge_state_status: Option<String>,
    /// What the verdict is worth. It begins `a stall` or `nothing`.
    pub explains: &'static str,
}

/// The four answers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub enum HealthVerdict {
    /// The runs were compared and found whole, and the site is green.
    #[serde(rename = "healthy")]
    Healthy,
    /// The site has an incident on a service that counts.
    #[serde(rename = "degraded (attributed)")]
    DegradedAttributed,
    /// The pull request shows a fault that the site does not.
    #[serde(rename = "degraded (unattributed)")]
    DegradedUnattributed,
    /// Too little could be measured.
    #[default]
    #[serde(rename = "unknown")]
    Unknown,
}

/// What a pull request showed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Measured {
    /// Something that a working platform does not do.
    Anomaly,
    /// The runs were compared, and none is missing.
    Clean,
    /// Nothing either way.
    #[default]
    NotMeasured,
}

/// What a status site says.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PageState {
    /// A service that counts is in trouble.
    Incident,
    /// Every service that counts is green.
    Operational,
    /// It could not be read, or lists no service that counts.
    #[default]
    Unknown,
}

/// Which of the probe's checks ran.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ChecksRun {
    /// The head's runs were compared with those of earlier heads.
    pub run_comparison: bool,
    /// The head's checks were searched for one with no state.
    pub rollup_empty_state: bool,
    /// The branch has more runs than were read.
    pub runs_page_truncated: bool,
}

/// Something that a working platform does not do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Anomaly {
    /// `missing_workflow_run`, `no_run_for_head` or `empty_state_check`.
    pub kind: &'static str,
    /// Which run or check.
    pub detail: String,
}

/// A read that failed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ProbeError {
    /// `first_party` for the forge's API, and `attribution` for the status site.
    pub scope: &'static str,
    /// Which read.
    pub kind: &'static str,
    /// Why.
    pub detail: String,
}

impl Health {
    pub(super) fn failed(&mut self, scope: &'static str, kind: &'static str, detail: &str) {
        self.probe_errors.push(ProbeError { scope, kind, detail: one_line(detail) });
    }
}
