//! The built binaries, run as users run them: against the fake GitHub and a real Gitea, with a
//! cleared environment.
#![cfg(test)]

mod action;
mod board;
mod classify;
mod classify_mock;
mod comment;
mod doctor;
mod faults;
mod feedback;
mod fleets;
mod fork_round;
mod formats;
mod gitea_actions;
mod health;
mod holds;
mod https;
mod journal;
mod logs;
mod looping;
mod manual;
mod mcp;
mod merge;
mod merge_flows;
mod merge_gitea;
mod monitor;
mod promises;
mod ready;
mod resolve;
mod reviewers;
mod schemas;
mod ship;
mod stack;
mod stage;
mod states;
mod status;
mod surprises;
mod teardown;
mod train;
mod watch;
