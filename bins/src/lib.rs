//! Drover's binaries: flags, one call to `drover-client`, and printing.
//!
//! This is the only product code that reads the environment or prints. It is public so that the
//! binaries and their generated manual can reach it, and is not an API: embed `drover-client`.

mod cli;
#[doc(hidden)]
pub mod commands;
mod exit;
mod flags;
mod output;
mod spending;

#[doc(hidden)]
pub use cli::main;
