//! Development tasks, run as `cargo xtask <task>`.

#![allow(clippy::print_stdout, clippy::print_stderr)]

mod ci;
mod schema;

use std::path::Path;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the lints and tests, installing the tools that they need
    Ci(ci::Options),
    /// Generate the committed GitHub schema from its npm package
    Schema,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Ci(options) => ci::run(&options),
        Task::Schema => schema::generate(),
    }
}

fn workspace_root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}
