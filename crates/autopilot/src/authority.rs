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
mod walkthrough;

pub use self::assessment::{Assessment, InvalidAssessment, Rollback, SafeClass};
pub(crate) use self::comment::is_decision;
pub use self::comment::{HumanDecision, Refusal};
pub use self::decide::{Decision, Grants, Hold, authorise};
pub use self::evidence::Evidence;
pub use self::report::{Metrics, PathMatch, Report, Verdict};
pub use self::walkthrough::{DiffIdentity, walkthrough};
