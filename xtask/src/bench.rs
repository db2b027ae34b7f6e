//! Measures the release binaries beside `gh`, against the fake GitHub, and prints its tables.

mod growth;
mod rig;
mod ticks;
mod work;

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use self::rig::Cost;
use self::work::Work;
use crate::ci::cargo::{cargo, succeed};

/// Apart from the usual folder, whose lock would stop every other build for minutes.
const TARGET: &str = "target/release-build";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The rows to measure; by default all
    #[arg(long, value_name = "ROWS", value_delimiter = ',')]
    only: Vec<Work>,
    /// Measure the binaries as they were last built
    #[arg(long)]
    no_build: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the benchmark reads /proc, so it needs Linux");
    let [binaries, harness] =
        ["release", "harness"].map(|profile| crate::workspace_root().join(TARGET).join(profile));
    if !options.no_build {
        build()?;
    }
    if !cfg!(debug_assertions) {
        return measure(options, &binaries, &harness);
    }
    // The fake runs in this process, and unoptimised it would be most of what is measured.
    let mut optimised = Command::new(harness.join("xtask"));
    optimised.args(env::args_os().skip(1)).args((!options.no_build).then_some("--no-build"));
    let status = optimised.status().context("there is no release build; leave out --no-build")?;
    ensure!(status.success(), "the benchmark did not finish");
    Ok(())
}

fn build() -> Result<()> {
    let build = |what: &[&str]| succeed(cargo("build").args(["--target-dir", TARGET]).args(what));
    build(&["--release", "--package=drover-cli", "--bins"])?;
    build(&["--profile=harness", "--workspace", "--bin=xtask", "--example=costs"])
}

fn measure(options: &Options, binaries: &Path, harness: &Path) -> Result<()> {
    println!("| Work | Tool | Time | CPU | Requests | Points | Peak memory |");
    println!("|---|---|--:|--:|--:|--:|--:|");
    let mut row = |work: &str, tool: &str, Cost { time, cpu, requests, points, peak_kib }: Cost| {
        let (millis, cpu) = (
            time.as_secs_f64() * 1e3,
            cpu.map_or("-".into(), |cpu| format!("{} ms", cpu.as_millis())),
        );
        let peak = peak_kib.map_or("-".into(), |kib| format!("{:.1} MB", kib as f64 * 1024e-6));
        println!("| {work} | {tool} | {millis:.0} ms | {cpu} | {requests} | {points} | {peak} |");
    };
    let is_chosen = |work: &&Work| options.only.is_empty() || options.only.contains(work);
    let mut chosen = Work::value_variants().iter().filter(is_chosen);
    chosen.try_for_each(|work| work.measure(binaries, &mut row))?;
    if is_chosen(&&Work::Growth) {
        growth::print(binaries)?;
    }
    if is_chosen(&&Work::Train) {
        println!();
        succeed(&mut Command::new(harness.join("examples/costs")))?;
    }
    Ok(())
}
