//! The planner as tables and properties, and batches in real git.

#![cfg(test)]

mod building;
mod goals;
mod model;
mod rounds;
