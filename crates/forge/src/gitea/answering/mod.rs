//! What a review is about, and the answers to it.

mod read;
mod write;
