//! Whether a reading is worth taking again.

use drover_classify::{Code, Needs, Readiness};
use drover_facts::{PrFacts, Section};

/// Whether a later read may close a gap in the section.
pub(crate) fn may_close<T>(section: &Section<T>) -> bool {
    section.gap().is_some() && !section.is_refused()
}

/// Whether the gate lacked something that asking again may give.
pub(crate) fn is_incomplete(readiness: &Readiness) -> bool {
    readiness.blockers.iter().any(|it| it.code == Code::Incomplete && it.needs == Needs::Wait)
}

/// Whether reading again may show more.
pub(crate) fn has_passing_gap(facts: &PrFacts) -> bool {
    may_close(&facts.checks.rows)
        || may_close(&facts.checks.runs)
        || may_close(&facts.rules)
        || may_close(&facts.review_requests)
        || may_close(&facts.activity)
        || may_close(&facts.threads)
        || may_close(&facts.stack)
        || may_close(&facts.policy)
        || may_close(&facts.labels)
        || may_close(&facts.timeline)
}
