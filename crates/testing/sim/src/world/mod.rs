//! The simulation's own model of a repository and its people.

mod batches;
mod checks;
mod graph;
mod local;
mod people;
mod pull;
mod repository;
mod runs;
pub(crate) mod truth;
mod view;

pub(crate) use self::local::Worktree;
pub(crate) use self::pull::*;
pub(crate) use self::repository::{QUEUE_TIME, World};
pub(crate) use self::view::{VIEWER, activity, thread_of};
