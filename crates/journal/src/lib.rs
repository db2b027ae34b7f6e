//! What Drover did to each pull request, when and why.
//!
//! A [`Journal`] keeps [`Entry`] values in files of bounded size, with no secret in them, and a
//! [`Digest`] sums them up.

mod digest;
mod entry;
mod journal;

pub use digest::{Digest, PullDigest};
pub use entry::{Entry, EntryKind};
pub use journal::Journal;
