//! Drover's answers as text for people. It prints nothing.
//!
//! Tables are safe for a terminal as they are. Lines hold untrusted text, so pass each through
//! [`safe`] first.

pub mod fleet;
mod inspection;
pub mod journal;
pub mod landing;
mod readiness;
mod report;
mod stack;
pub mod table;
mod terminal;

pub use inspection::inspection;
pub use readiness::readiness;
pub use report::loop_report;
pub use stack::stack;
pub use terminal::{Reader, Terminal, Tone, safe};
