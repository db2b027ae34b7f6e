//! Runs the simulation in an optimised build.

use anyhow::Result;

use crate::ci::cargo::{cargo, succeed};

/// The benchmark's folder, apart from the usual one, whose lock would stop every other build.
const TARGET: &str = "target/release-build";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// How many seeds to play [default: 100000, or 1 with --seed]
    #[arg(long, value_name = "N")]
    histories: Option<u64>,
    /// The first seed [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "J")]
    jobs: Option<u64>,
    /// Print every step of the first seed's history, unshrunk, and nothing else
    #[arg(long)]
    trace: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let counts = [("histories", options.histories), ("seed", options.seed), ("jobs", options.jobs)];
    let counts =
        counts.into_iter().filter_map(|(flag, count)| Some(format!("--{flag}={}", count?)));
    let mut cargo = cargo("run");
    cargo.args(["--release", "--target-dir", TARGET, "-p", "drover-sim", "--"]);
    succeed(cargo.args(counts).args(options.trace.then_some("--trace")))
}
