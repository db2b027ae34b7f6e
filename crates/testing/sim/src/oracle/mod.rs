//! Holds each write against what its writer had been shown. It uses none of Drover's decisions.

mod deleting;
mod ending;
mod landing;
mod leases;
mod memory;
mod posts;
mod rounds;
mod train;
mod verdicts;

pub(crate) use self::leases::LEASE_TERM;
pub(crate) use self::memory::{Look, Oracle, Runner};
pub use self::verdicts::{Promise, Race, Violation};
