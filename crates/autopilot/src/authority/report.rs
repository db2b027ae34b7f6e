//! Whether one head may merge without a person, and on what evidence.

use drover_facts::Sha;
use schemars::JsonSchema;
use serde::Serialize;

use super::assessment::{Rollback, SafeClass};
use super::comment::{HumanDecision, Refusal};

/// The outcome of judging eligibility.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum EligibilityVerdict {
    /// Some evidence is missing.
    #[default]
    #[serde(rename = "UNKNOWN")]
    Unknown,
    /// No gate fires.
    AutonomousMergeEligible,
    /// A maintainer has accepted the gates that fire.
    HumanApprovedForCurrentHead,
    /// Gates fire, and nobody has accepted them.
    HumanApprovalRequired,
}

/// The eligibility of one head.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct EligibilityReport {
    /// The outcome.
    pub verdict: EligibilityVerdict,
    /// The commit that was judged.
    pub head_sha: Option<Sha>,
    /// Where the policy came from.
    pub policy_provenance: String,
    /// What did the judging: this version of Drover.
    pub helper_provenance: &'static str,
    /// Why that is trusted: it is the installed program, not code from the pull request.
    pub helper_trust: &'static str,
    /// The size of the change, if it was read.
    pub metrics: Option<Metrics>,
    /// The changed paths that the policy names.
    pub path_matches: Vec<PathMatch>,
    /// The assessment's safe class.
    pub safe_class: Option<SafeClass>,
    /// The gates that need a maintainer, sorted.
    pub triggered_gates: Vec<String>,
    /// The gates that fire but are only reported.
    pub shadow_triggered_gates: Vec<&'static str>,
    /// Those of that kind that could not be judged.
    pub shadow_evidence_unknown: Vec<&'static str>,
    /// The assessment's way of undoing the change.
    pub rollback_assessment: Option<Rollback>,
    /// The decision that clears the gates.
    pub human_decision_evidence: Option<HumanDecision>,
    /// The decision comments that do not count, newest first.
    pub refused_decisions: Vec<Refusal>,
    /// What is missing, malformed or stale.
    pub evidence_failures: Vec<String>,
    #[serde(skip)]
    pub(super) repairs: Vec<Repair>,
}

/// The size of a change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Metrics {
    /// Files, generated ones included.
    pub changed_files: u64,
    /// Lines added and removed.
    pub changed_lines: u64,
    /// Commits.
    pub commits: u64,
    /// Commits that somebody has reviewed.
    pub reviewed_heads: u64,
}

/// A changed path that the policy names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct PathMatch {
    /// The path, which is untrusted.
    pub path: String,
    /// The gate that it fires; none for a generated file.
    pub gate: Option<String>,
    /// Why it is named.
    pub reason: String,
}

/// What mends an evidence failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Repair {
    Assess,
    ByHand,
    Retry,
}

impl Repair {
    pub(super) fn unless(is_transient: bool) -> Self {
        if is_transient { Self::Retry } else { Self::ByHand }
    }
}
