//! Teardown on real repositories.

#![allow(clippy::unwrap_used)]

mod after_merge;
mod named;
mod nested;
mod reconcile;
mod sweep;
mod world;
