//! The policy that the loop is run under.

use drover_classify::ReadinessOptions;
use drover_facts::MergeMethod;
use drover_gate::{Authority, CoupledPaths, Eligibility, OnConflict};
use drover_review::{Deadlines, Resolving};

/// The policy that governs the loop on one pull request.
#[derive(Debug, Clone)]
pub struct LoopPolicy {
    /// The readiness gate.
    pub gate: ReadinessOptions,
    /// Whether the loop may merge.
    pub authority: Authority,
    /// What may merge with no person.
    pub eligibility: Eligibility,
    /// How to merge; by default the first method that is allowed.
    pub method: Option<MergeMethod>,
    /// Paths whose pull requests go one at a time.
    pub coupled: CoupledPaths,
    /// How often the fixer may be called.
    pub max_rounds: usize,
    /// Which threads may be resolved.
    pub resolving: Resolving,
    /// What to do about a conflict.
    pub on_conflict: OnConflict,
    /// How long a quiet reviewer is waited for.
    pub deadlines: Deadlines,
}

impl Default for LoopPolicy {
    fn default() -> Self {
        Self {
            gate: ReadinessOptions::default(),
            authority: Authority::default(),
            eligibility: Eligibility::default(),
            method: None,
            coupled: CoupledPaths::default(),
            max_rounds: 5,
            resolving: Resolving::default(),
            on_conflict: OnConflict::default(),
            deadlines: Deadlines::default(),
        }
    }
}
