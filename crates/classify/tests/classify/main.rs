//! Verdicts, checks and readiness, as tables and properties.
#![cfg(test)]

mod checks;
mod differences;
mod evidence;
mod health;
mod hold_words;
mod holds;
mod label;
mod properties;
mod pull;
mod readiness;
mod reviewers;
mod verdicts;
mod waivers;
