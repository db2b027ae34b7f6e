//! Reads pull requests.

mod activity;
pub(super) mod branch;
pub(super) mod checks;
mod extras;
mod facts;
mod fallback;
mod fleet;
mod gaps;
mod listing;
mod lookups;
mod nodes;
mod paging;
mod pull;

pub(super) use self::activity::{actor, comment};
