//! Runs the simulation in an optimised build.

use anyhow::Result;

use crate::ci::cargo::{cargo, succeed};

/// The benchmark's folder, apart from the usual one, whose lock would stop every other build.
const TARGET: &str = "target/release-build";

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Options {
    /// The simulation's own flags, which --help lists
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    flags: Vec<String>,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let mut cargo = cargo("run");
    cargo.args(["--release", "--target-dir", TARGET, "-p", "drover-sim", "--"]);
    succeed(cargo.args(&options.flags))
}
