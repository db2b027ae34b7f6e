//! The loop's decisions, its machine and its coordination.
#![cfg(test)]

mod case;
mod decisions;
mod events;
mod forges;
mod gates;
mod inputs;
mod levels;
mod machine;
mod properties;
mod pull;
mod runs;
mod steps;
