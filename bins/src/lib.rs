//! The wiring behind Drover's binaries: arguments, the environment, and printing.
//!
//! This is the only product code that reads the environment or prints. It is public so that the
//! binaries and `xtask` can reach it, and is not an API: embed the `drover-*` crates instead.

#[cfg(test)]
mod arbitrary;
mod cleanup;
mod cli;
#[doc(hidden)]
pub mod commands;
mod context;
mod environment;
mod error;
mod exit;
mod fleet;
mod gate;
mod input;
mod locate;
mod lookups;
mod merging;
mod output;
mod posting;
mod settings;
mod state;

#[doc(hidden)]
pub use cli::main;
