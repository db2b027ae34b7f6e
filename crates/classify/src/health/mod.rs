//! Is it the platform or us?
//!
//! [`assess`] sets what one pull request shows beside what the status site says. The answer changes
//! what is reported, and never what is done: nothing else in this crate reads it.

mod measure;
mod page;
#[cfg(test)]
mod tests;

use chrono::TimeDelta;
use drover_facts::{BranchRuns, PrFacts, PrNumber, Sha, StatusPage, Time, one_line};
use schemars::JsonSchema;
use serde::Serialize;

/// The parts of the names of the services that can hold up a check.
pub const COMPONENTS: [&str; 5] =
    ["actions", "api requests", "webhooks", "pull requests", "git operations"];

/// Everything that was read. An error is the reason why something could not be.
#[derive(Debug, Clone)]
pub struct Probe {
    /// `owner/name`, if it is known.
    pub repo: Option<String>,
    /// The pull request.
    pub subject: Subject,
    /// The status site's summary; `None` for a forge that has no such site.
    pub page: Option<Result<StatusPage, String>>,
    /// Where that was read.
    pub page_url: Option<String>,
    /// A service counts when its name holds one of these, in any letter case.
    pub components: Vec<String>,
    /// How old a head must be before a missing run means anything.
    pub min_age: TimeDelta,
}

impl Default for Probe {
    fn default() -> Self {
        Self {
            repo: None,
            subject: Subject::NoPull,
            page: None,
            page_url: None,
            components: COMPONENTS.map(str::to_owned).to_vec(),
            min_age: TimeDelta::minutes(5),
        }
    }
}

/// How far the reading of the pull request got.
#[derive(Debug, Clone)]
pub enum Subject {
    /// The repository could not be worked out.
    NoRepo(String),
    /// None was named, and the current branch has none.
    NoPull,
    /// It could not be read.
    Unread(Option<PrNumber>, String),
    /// It was read.
    Read {
        /// Its facts.
        facts: Box<PrFacts>,
        /// When its head was committed.
        committed_at: Result<Option<Time>, String>,
        /// Its branch's runs.
        runs: Result<BranchRuns, String>,
    },
}

/// The answer. Its text is safe to print.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Health {
    /// `owner/name`.
    pub repo: Option<String>,
    /// The pull request that was measured.
    pub pr: Option<PrNumber>,
    /// The two signals together.
    pub verdict: Verdict,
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
pub enum Verdict {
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

/// Judges a probe.
pub fn assess(probe: &Probe, now: Time) -> Health {
    let repo = probe.repo.clone();
    let mut health = Health { repo, status_page_url: probe.page_url.clone(), ..Health::default() };
    match measure::measure(probe, now, &mut health) {
        _ if !health.anomalies.is_empty() => health.self_measured = Measured::Anomaly,
        Ok(()) => health.self_measured = Measured::Clean,
        Err(reason) => health.self_measured_reason = Some(reason),
    }
    let (state, detail) = match &probe.page {
        Some(Ok(page)) => page::read(page, &probe.components),
        Some(Err(error)) => {
            health.failed("attribution", "status_page_unreadable", error);
            (PageState::Unknown, error.clone())
        }
        None => (PageState::Unknown, "this forge has no status page".to_owned()),
    };
    (health.status_page, health.status_page_detail) = (state, one_line(&detail));
    (health.verdict, health.explains) = verdict(health.self_measured, state);
    health
}

impl Health {
    fn failed(&mut self, scope: &'static str, kind: &'static str, detail: &str) {
        self.probe_errors.push(ProbeError { scope, kind, detail: one_line(detail) });
    }
}

fn verdict(measured: Measured, page: PageState) -> (Verdict, &'static str) {
    match (measured, page) {
        (Measured::Anomaly, PageState::Incident) => (
            Verdict::DegradedAttributed,
            "a stall: this PR shows a platform fault, and an incident is open",
        ),
        (Measured::Anomaly, _) => (
            Verdict::DegradedUnattributed,
            "a stall: this PR shows a platform fault that no status page confirms yet",
        ),
        (_, PageState::Incident) => (
            Verdict::DegradedAttributed,
            "nothing: an incident is open, but no sign of it was found on this PR",
        ),
        (Measured::Clean, PageState::Operational) => (
            Verdict::Healthy,
            "nothing: green explains nothing, and is no evidence that a stall is a real defect",
        ),
        (_, PageState::Operational) => (
            Verdict::Unknown,
            "nothing: this PR was not measured, and green explains nothing about a stall",
        ),
        (_, PageState::Unknown) => (
            Verdict::Unknown,
            "nothing: too little could be read, which is no evidence that a stall is a real defect",
        ),
    }
}
