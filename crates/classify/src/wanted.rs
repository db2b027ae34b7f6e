//! The facts that only some pull requests need.

use drover_facts::{PrFacts, PrState, Time};

use crate::checks::{Expect, Outcome, hinges_on_signs, read_checks};
use crate::dependencies::{Dependency, dependencies};
use crate::holds::unverified_lifters;
use crate::readiness::ReadinessOptions;

/// The look-ups on which a pull request's readiness hinges. A typical one has none.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct WantedFacts {
    /// Whether to fill `ci_signs`.
    pub ci_signs: bool,
    /// Whether to fill `base_history`.
    pub base_history: bool,
    /// When a label gave authority, if `pushes` is to be filled.
    pub pushes_since: Option<Time>,
    /// What to put in `dependencies`.
    pub dependencies: Vec<Dependency>,
    /// The logins to put in `may_write`.
    pub writers: Vec<String>,
}

impl WantedFacts {
    /// What to look up before [`assess`](crate::assess).
    pub fn of(facts: &PrFacts, options: &ReadinessOptions, now: Time) -> Self {
        if facts.state != PrState::Open {
            return Self::default();
        }
        let checks = read_checks(facts, &options.checks, &options.review, now);
        Self {
            ci_signs: options.checks.expect != Expect::Never && hinges_on_signs(facts, &checks),
            base_history: checks.with(Outcome::Failed).any(|it| it.reviewer.is_none()),
            pushes_since: options
                .authority_label
                .as_ref()
                .and_then(|label| facts.labelled_at(label)),
            dependencies: dependencies(facts),
            writers: unverified_lifters(facts, &options.review),
        }
    }
}
