//! Is it the platform or us?
//!
//! [`assess`] sets what one pull request shows beside what the status site says. The answer changes
//! what is reported, and never what is done: nothing else in this crate reads it.

mod answer;
mod measure;
mod page;
mod probe;

use drover_facts::{Time, one_line};

pub use self::answer::{
    Anomaly, ChecksRun, Health, HealthVerdict, Measured, PageState, ProbeError,
};
pub use self::probe::{COMPONENTS, Probe, Subject};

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

fn verdict(measured: Measured, page: PageState) -> (HealthVerdict, &'static str) {
    match (measured, page) {
        (Measured::Anomaly, PageState::Incident) => (
            HealthVerdict::DegradedAttributed,
            "a stall: this PR shows a platform fault, and an incident is open",
        ),
        (Measured::Anomaly, _) => (
            HealthVerdict::DegradedUnattributed,
            "a stall: this PR shows a platform fault that no status page confirms yet",
        ),
        (_, PageState::Incident) => (
            HealthVerdict::DegradedAttributed,
            "nothing: an incident is open, but no sign of it was found on this PR",
        ),
        (Measured::Clean, PageState::Operational) => (
            HealthVerdict::Healthy,
            "nothing: green explains nothing, and is no evidence that a stall is a real defect",
        ),
        (_, PageState::Operational) => (
            HealthVerdict::Unknown,
            "nothing: this PR was not measured, and green explains nothing about a stall",
        ),
        (_, PageState::Unknown) => (
            HealthVerdict::Unknown,
            "nothing: too little could be read, which is no evidence that a stall is a real defect",
        ),
    }
}
