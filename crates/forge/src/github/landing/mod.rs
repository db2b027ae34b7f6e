//! Merging, the queue and branches.

mod read;
mod write;
