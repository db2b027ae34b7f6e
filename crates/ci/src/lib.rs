//! Why a check is red.
//!
//! [`RedChecks::of`] takes the gate's reading of the checks, and finds the lines of each log that
//! explain a failure. [`RedChecks::rerun`] starts failed jobs again, at most twice a head.

mod explain;
mod red;
mod rerun;
mod text;

pub use explain::Failure;
pub use red::RedChecks;
pub use rerun::{Rerun, RerunResult};
