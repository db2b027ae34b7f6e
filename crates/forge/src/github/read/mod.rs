//! Reads pull requests.

mod activity;
mod branch;
pub(super) mod checks;
mod commit;
mod extras;
mod facts;
mod fallback;
mod fleet;
mod gaps;
mod listing;
mod lookups;
mod nodes;
mod paging;
mod policy;
mod protection;
mod pull;
mod timeline;

pub(super) use self::activity::{actor, comment};
