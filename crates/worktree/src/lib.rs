//! Local git writes, made by running `git`, so that hooks, signing and credentials work.
//!
//! [`ship`] takes work to a pushed branch, and [`teardown`] removes the worktrees and branches
//! whose work has landed. This crate never talks to a forge's API: it asks its caller.

pub mod ship;
pub mod teardown;

pub use drover_exec::{Call, Git, GitError};
