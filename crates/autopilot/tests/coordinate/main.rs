//! Leases and typed events.

#![allow(clippy::unwrap_used, clippy::panic)]

mod events;
mod leases;
