//! The fake, as a client sees it over HTTP.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod client;
mod faults;
#[cfg(unix)]
mod gh;
mod limits;
mod reads;
mod rest;
mod writes;
