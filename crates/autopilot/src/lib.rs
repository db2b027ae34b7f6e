//! Drives pull requests to a final state, and calls the user's fixer only when there is work.

pub mod authority;
mod brief;
pub mod coordinate;
pub mod fixer;
mod stop;
mod workshop;

pub use brief::{Brief, BriefKind, CheckFailure};
pub use stop::{Guard, Stop};
pub use workshop::{Fix, Push, Workshop};
