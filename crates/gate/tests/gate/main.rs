//! The gate, against the fake GitHub.

#![cfg(test)]

mod hub;
mod judging;
mod mistakes;
mod settings;
