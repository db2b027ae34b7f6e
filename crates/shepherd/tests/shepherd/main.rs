//! The pure decisions, and the driver against a forge in memory. `pr-merge` has the real forges.
#![cfg(test)]

mod act;
mod branch;
mod forge;
mod place;
mod pull;
mod run;
mod stack;
mod step;
mod world;
