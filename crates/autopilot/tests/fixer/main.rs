//! Fixers that behave and misbehave, in real git repositories.
#![cfg(test)]

mod conflicts;
mod guards;
mod isolation;
mod models;
mod pushes;
mod rules;
mod yard;
