//! The loop's decisions, its machine and its coordination.
#![cfg(test)]

mod case;
mod decisions;
mod events;
mod fixers;
mod forges;
mod gates;
mod inputs;
mod levels;
mod machine;
mod properties;
mod pull;
mod record;
mod requirements;
mod runs;
mod steps;
