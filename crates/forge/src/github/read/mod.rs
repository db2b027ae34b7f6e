//! Reads pull requests.

mod access;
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
mod load;
mod lookups;
mod nodes;
mod paging;
mod policy;
mod protection;
mod pull;
mod pushes;
mod timeline;

pub(super) use self::activity::{actor, comment};
pub(super) use self::load::Load;
