//! One module for each binary: its arguments, and what it does with them.

mod catalogue;
pub mod classify;
pub mod comment;
pub mod drive;
pub mod feedback;
pub mod health;
pub mod logs;
pub mod merge;
pub mod ready;
pub mod resolve;
pub mod reviewers;
pub mod ship;
pub mod stack;
pub mod status;
pub mod teardown;
pub mod watch;

pub use catalogue::all;
