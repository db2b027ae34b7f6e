//! Plays a range of seeds, prints the totals, and shrinks the first failure.

use std::io::{self, Write};
use std::num::{NonZeroU64, NonZeroUsize};
use std::process::ExitCode;

use clap::Parser;
use drover_sim::{History, Survey};

const FAILURES_LISTED: usize = 20;

/// Play seeded histories of faults against Drover's drivers
#[derive(Parser)]
#[command(bin_name = "cargo xtask sim")]
struct Options {
    /// How many seeds to play [default: 100000, or 1 with --seed]
    #[arg(long, value_name = "N")]
    histories: Option<NonZeroU64>,
    /// The first seed [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "J")]
    jobs: Option<NonZeroUsize>,
    /// Print every step of the first seed's history, unshrunk, and nothing else
    #[arg(long)]
    trace: bool,
}

fn main() -> ExitCode {
    match simulate(&Options::parse(), &mut io::stdout().lock()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Says whether every promise was kept.
fn simulate(options: &Options, out: &mut impl Write) -> io::Result<bool> {
    let first = options.seed.unwrap_or(0);
    if options.trace {
        return tell(&History::from_seed(first), out);
    }
    let usual = if options.seed.is_some() { 1 } else { 100_000 };
    let end = first.checked_add(options.histories.map_or(usual, NonZeroU64::get));
    let end =
        end.ok_or(io::Error::other("the seeds run past the largest; start from a lower one"))?;
    let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let survey = Survey::of(first..end, options.jobs.unwrap_or(cores))?;
    write!(out, "{survey}")?;
    for (seed, violation) in survey.failures.iter().take(FAILURES_LISTED) {
        writeln!(out, "seed {seed}: {:?}: {}", violation.promise, violation.detail)?;
    }
    let over_budget = survey.tally.over_budget();
    over_budget.iter().try_for_each(|race| writeln!(out, "{race:?} is over its budget"))?;
    let Some((seed, violation)) = survey.failures.first_key_value() else {
        return Ok(over_budget.is_empty());
    };
    writeln!(out, "\nSeed {seed}, shrunk. Replay it with: cargo xtask sim --seed {seed}")?;
    tell(&History::from_seed(*seed).shrink(violation.promise)?, out)
}

fn tell(history: &History, out: &mut impl Write) -> io::Result<bool> {
    let outcome = history.trace()?;
    writeln!(out, "{:?}", history.setting)?;
    history.moves.iter().try_for_each(|it| writeln!(out, "{it:?}"))?;
    outcome.trace.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    for violation in &outcome.violations {
        writeln!(out, "{:?}: {}", violation.promise, violation.detail)?;
    }
    writeln!(out, "To keep it, add this to once_failed.jsonl:\n{}", serde_json::json!(history))?;
    Ok(outcome.violations.is_empty())
}
