//! The built binaries, run as users run them: against the fake GitHub and a real Gitea, with a
//! cleared environment.
#![cfg(test)]

mod classify_mock;
mod gitea_actions;
mod health;
mod logs;
mod stage;
mod teardown;
