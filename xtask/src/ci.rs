//! Everything that must pass before a change lands.

pub(crate) mod cargo;
mod packages;
mod workflows;

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use drover_testkit::{SKIP_LOG_VARIABLE, Tool};

use self::cargo::{EVERYTHING, cargo, in_workspace, succeed};
use crate::generate;

const ADAPTERS: [&str; 2] = ["github", "gitea"];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Also check security advisories, which downloads their database
    #[arg(long)]
    advisories: bool,
    /// Run only this step; may be repeated
    #[arg(long, value_name = "STEP")]
    only: Vec<Step>,
}

/// The steps, quickest first.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Step {
    Format,
    Workflows,
    Deny,
    Packages,
    Clippy,
    Adapters,
    Docs,
    Generated,
    Tests,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let steps = match options.only.as_slice() {
        [] => clap::ValueEnum::value_variants(),
        chosen => chosen,
    };
    let mut skipped = Vec::new();
    for step in steps {
        let name = format!("{step:?}").to_lowercase();
        println!("== {name}");
        let started = Instant::now();
        match step {
            Step::Format => succeed(cargo("fmt").args(["--all", "--check"])),
            Step::Workflows => lint_workflows(&mut skipped),
            Step::Deny => deny(options.advisories, &mut skipped),
            Step::Packages => packages::check(),
            Step::Clippy => clippy(),
            Step::Adapters => ADAPTERS.into_iter().try_for_each(adapter_stands_alone),
            Step::Docs => docs(),
            Step::Generated => generate::run(&generate::Options { check: true }),
            Step::Tests => tests(&mut skipped),
        }
        .with_context(|| format!("step failed; repeat it with `cargo xtask ci --only {name}`"))?;
        println!("== {name} passed in {:.0?}", started.elapsed());
    }
    if skipped.is_empty() {
        println!("Passed, with nothing skipped.");
    } else {
        println!("Passed, except for these:\n{}", skipped.join("\n"));
    }
    Ok(())
}

/// A missing tool fails in CI, and elsewhere skips what needs it.
fn find(tool: Tool, purpose: &str, skipped: &mut Vec<String>) -> Result<Option<PathBuf>> {
    match tool.find() {
        Ok(program) => Ok(Some(program)),
        Err(missing) if drover_testkit::in_ci() => Err(missing.into()),
        Err(missing) => {
            skipped.push(format!("SKIPPED {purpose}: {missing}"));
            Ok(None)
        }
    }
}

fn lint_workflows(skipped: &mut Vec<String>) -> Result<()> {
    let Some(shellcheck) = find(Tool::Shellcheck, "the workflows step", skipped)? else {
        return Ok(());
    };
    workflows::lint_scripts(&shellcheck)?;
    let actionlint = find(Tool::Actionlint, "actionlint", skipped)?;
    actionlint.map_or(Ok(()), |actionlint| workflows::lint(&actionlint, &shellcheck))
}

fn deny(advisories: bool, skipped: &mut Vec<String>) -> Result<()> {
    let Some(program) = find(Tool::CargoDeny, "the deny step", skipped)? else { return Ok(()) };
    let mut deny = in_workspace(Command::new(program));
    deny.args(["--locked", "check", "licenses", "bans", "sources"]);
    succeed(deny.args(advisories.then_some("advisories")))
}

fn adapter_stands_alone(feature: &str) -> Result<()> {
    let alone = ["--locked", "--package=drover-forge", "--no-default-features"];
    succeed(cargo("check").args(alone).args(["--features", feature]))
}

fn clippy() -> Result<()> {
    let strictly = ["--all-targets", "--", "--deny=warnings"];
    succeed(cargo("clippy").args(EVERYTHING).args(strictly))
}

fn docs() -> Result<()> {
    let mut doc = cargo("doc");
    doc.args(EVERYTHING).args(["--lib", "--no-deps"]);
    succeed(doc.env("RUSTDOCFLAGS", "--deny=warnings"))
}

fn tests(skipped: &mut Vec<String>) -> Result<()> {
    // A tool that cannot be had is reported by each test that needs it.
    let _ = (Tool::Gitea.find(), Tool::Gh.find());
    let log = tempfile::NamedTempFile::new()?;
    let mut test = cargo("test");
    // It stops at the first program that fails, so that the log ends with the reason.
    test.args(EVERYTHING);
    // Many tests mostly wait for a server or a retry, so more of them than cores can run at once.
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    if std::env::var_os("RUST_TEST_THREADS").is_none() {
        test.env("RUST_TEST_THREADS", cores.max(4).to_string());
    }
    succeed(test.env(SKIP_LOG_VARIABLE, log.path()))?;
    skipped.extend(fs::read_to_string(log.path())?.lines().map(str::to_owned));
    Ok(())
}
