//! Takes ready pull requests to merged.
//!
//! The decisions are pure. [`next_step`] gives one pull request's step: a merge or an enqueue can be
//! built only from classify's proof of readiness, and is pinned to the head in that proof.
//! [`plan_lanes`] says whose turn it is among many. [`Shepherd`] carries steps out. It keeps no
//! state, so it can be killed and run again: it locks the base's lane, asks the gate again, writes,
//! and reports only what it then reads back.

mod act;
mod bots;
mod branch;
mod difference;
mod landing;
mod lane;
mod lease;
mod method;
mod options;
mod plan;
mod prepare;
mod progress;
mod queue;
mod restack;
mod run;
mod shepherd;
mod stack;
mod status;
mod step;
mod survey;
mod view;
mod write;

pub use bots::DependencyBot;
pub use difference::Difference;
pub use landing::Landing;
pub use lane::Lanes;
pub use lease::{Lease, LeaseError, LeaseName, LeaseStore, Leases};
pub use method::{NoMethod, method};
pub use options::{MergeOptions, Regime};
pub use plan::{Candidate, Standing, Turn, plan_lanes};
pub use restack::{StackGit, TakenIn};
pub use shepherd::Shepherd;
pub use stack::{StackEntry, StackLayout, StackPlace, place_in_stack};
pub use status::Status;
pub use step::{MergeStep, next_step};
