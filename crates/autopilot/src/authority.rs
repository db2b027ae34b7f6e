//! Who may merge a pull request that is ready.
//!
//! [`authorise`] is the decision, and is pure. Under `auto` it needs [`Evidence`],
//! which is gathered again just before each merge. Under `ask` the caller publishes a
//! [`walkthrough`] once for each [`DiffIdentity`].

mod assessment;
mod comment;
mod decide;
mod evidence;
mod gates;
mod qa;
mod report;
mod requirements;
mod walkthrough;
mod withheld;

pub use self::assessment::{Assessment, InvalidAssessment, Rollback, SafeClass};
pub use self::comment::is_decision;
pub use self::comment::{HumanDecision, Refusal, RefusalReason};
pub use self::decide::{Decision, authorise};
pub use self::evidence::{Evidence, EvidenceGap, Update};
pub use self::gates::Grants;
pub(crate) use self::qa::{hosted_ci_topic, is_named};
pub use self::report::{EligibilityReport, EligibilityVerdict, Metrics, PathMatch};
pub use self::walkthrough::{DiffIdentity, walkthrough};
pub(crate) use self::walkthrough::{Section, inline_sections};
pub use self::withheld::Withheld;
