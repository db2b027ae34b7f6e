//! The gate, against the fake GitHub.

#![cfg(test)]

mod hub;
mod judging;
mod settings;
