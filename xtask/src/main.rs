//! Development tasks, run as `cargo xtask <task>`.

#![allow(clippy::print_stdout, clippy::print_stderr)]

mod agents;
mod bench;
mod ci;
mod demo;
mod dist;
mod generate;
mod schema;
mod sim;
mod smoke;

use std::path::Path;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the lints and tests, installing the tools that they need
    Ci(ci::Options),
    /// Generate the committed GitHub schema from its npm package
    Schema,
    /// Show the binaries at work against a fake GitHub
    Demo(demo::Options),
    /// Run the fixer presets with the real agents, a scripted model and a real Gitea
    Agents(agents::Options),
    /// Measure release binaries beside gh
    Bench(bench::Options),
    /// Play seeded histories of faults against the drivers
    Sim(sim::Options),
    /// Read a live forge, write nothing, and report errors, gaps and unknown words
    Smoke(smoke::Options),
    /// Build the archive of a release
    Dist(dist::Options),
    /// Write the files that are generated from the code
    Generate(generate::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Ci(options) => ci::run(&options),
        Task::Schema => schema::generate(),
        Task::Demo(options) => demo::run(&options),
        Task::Agents(options) => agents::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Sim(options) => sim::run(&options),
        Task::Smoke(options) => smoke::run(&options),
        Task::Dist(options) => dist::run(&options),
        Task::Generate(options) => generate::run(&options),
    }
}

fn workspace_root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}
