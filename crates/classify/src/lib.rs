//! Judges a pull request from its [facts], with no I/O and no clock.
//!
//! - [`classify`] gives pr-check's verdict: what, if anything, there is to do now.
//! - [`assess`] gives [`Readiness`]: whether it may merge, and every reason why not.
//! - [`read_checks`] is the one reading of CI that both rest on.
//! - [`WantedFacts`] names the further facts that only some pull requests need.
//!
//! ```
//! use drover_classify::{Verdict, VerdictOptions, classify, facts::PrFacts};
//!
//! let facts = PrFacts::from_json(r#"{"checks": {"failing": ["ci/build"]}}"#)?;
//! let now = "2026-03-01T09:30:00Z".parse()?;
//! let is_new = |_comment: &_| true; // or ask a `drover_cursor::Cursor`
//! let answer = classify(&facts, is_new, &VerdictOptions::default(), now);
//!
//! assert_eq!(answer.verdict, Verdict::CiFailed);
//! assert_eq!(answer.to_string(), r#"CI-FAILED reason="ci/build""#);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checks;
mod dependencies;
mod feedback;
pub mod health;
mod holds;
mod readiness;
mod verdict;
mod wanted;
mod wording;

pub use checks::{
    CheckPolicy, CheckReading, Expect, JudgedCheck, Outcome, OwnJob, is_reported, read_checks,
    usual_ci,
};
pub use dependencies::{Dependency, dependencies};
pub use drover_facts as facts;
pub use drover_review as review;
pub use holds::{HoldPolicy, says_hold};
pub use readiness::{
    Blocker, Code, FinalState, Needs, Readiness, ReadinessOptions, Ready, Role, StackHold,
    StateGroup, assess, ejection, ejection_topic, stack_hold, unexpected_head,
};
pub use verdict::{Classification, Verdict, VerdictOptions, classify};
pub use wanted::WantedFacts;
