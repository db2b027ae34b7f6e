//! What reviewers have found, on every surface.

mod collect;
mod feedback;
mod finding;
mod grammar;
mod key;
mod part;
mod patch;
mod phrases;
mod shown;
mod suggestion;
mod tenor;
mod texts;
mod threads;

pub use collect::{blocking_findings, findings};
pub use feedback::{Feedback, Omitted};
pub use finding::{Duplicate, Finding, Freshness};
pub(crate) use part::Part;
pub use part::{Reply, Surface};
pub use patch::{Patch, SkippedSuggestion, suggestion_patch};
pub use shown::Shown;
