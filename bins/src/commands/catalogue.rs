//! The list of binaries, from which their manual is made.

use clap::CommandFactory;

/// The definition of every binary, in the order of a pull request's life.
pub fn all() -> Vec<clap::Command> {
    vec![
        super::ship::Args::command(),
        super::status::Args::command(),
        super::ready::Args::command(),
        super::classify::Args::command(),
        super::watch::Args::command(),
        super::logs::Args::command(),
        super::health::Args::command(),
        super::reviewers::Args::command(),
        super::feedback::Args::command(),
        super::resolve::Args::command(),
        super::comment::Args::command(),
        super::stack::Args::command(),
        super::merge::Args::command(),
        super::teardown::Args::command(),
        super::drive::Args::command(),
        super::mcp::Args::command(),
    ]
}
