//! What a review is about, and the answers to it.

mod diff;
mod read;
mod write;
