//! Teardown and restacking on real repositories.

#![cfg(test)]

mod after_merge;
mod named;
mod needed;
mod nested;
mod reconcile;
mod restack;
mod ship;
mod sweep;
mod world;
