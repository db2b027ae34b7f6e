//! One module for each binary: its arguments, and what it does with them.

pub mod board;
mod catalogue;
pub mod classify;
pub mod comment;
pub mod doctor;
pub mod drive;
pub mod feedback;
pub mod health;
pub mod journal;
pub mod logs;
pub mod mcp;
pub mod merge;
pub mod ready;
pub mod resolve;
pub mod reviewers;
mod schemas;
pub mod ship;
pub mod stack;
pub mod status;
pub mod teardown;
pub mod train;
pub mod watch;

pub use catalogue::{all, dispatch};
pub use schemas::schemas;
