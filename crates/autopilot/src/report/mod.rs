//! How a run ended for one pull request, and what was done on the way.

mod advice;
mod comment;
mod ending;
mod summary;

pub(crate) use self::comment::comment;
pub use self::ending::Ending;
pub use self::summary::{LoopReport, LoopSummary, Merge, Spending, Threads};
