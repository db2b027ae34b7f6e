//! Who may merge, on what evidence.

#![allow(clippy::unwrap_used, clippy::panic)]

mod case;
mod decisions;
mod forges;
mod gates;
mod inputs;
mod levels;
mod properties;
