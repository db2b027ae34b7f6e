//! Local git writes, made by running `git`, so that hooks, signing and credentials work.
//!
//! [`ship`] takes work to a pushed branch, and [`teardown`] removes the worktrees and branches
//! whose work has landed. [`restack`] brings the base into a stack's layer. This crate never talks
//! to a forge's API: it asks its caller.

pub mod objects;
pub mod restack;
mod scratch;
pub mod seal;
pub mod ship;
pub mod teardown;

pub use drover_exec::{Call, Git, GitError};
pub use scratch::Scratch;
