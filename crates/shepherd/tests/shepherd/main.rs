//! The pure decisions. The driver is tested through `pr-merge`.
#![cfg(test)]

mod coupling;
mod pull;
mod stack;
mod step;
