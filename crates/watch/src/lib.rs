//! Waiting on pull requests for almost no quota.

mod poller;
pub mod reviewers;

pub use poller::{Meter, Poller, Update};
