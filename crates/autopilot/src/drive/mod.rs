//! The effects: one poller for a run, and a driver for each pull request's machine.

mod autopilot;
mod driver;
mod jobs;
mod locks;
mod run;

pub use self::autopilot::{Autopilot, Train};
pub use self::locks::PrLocks;
