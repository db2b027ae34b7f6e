//! Everything that must pass before a change lands.

use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use drover_testkit::{SKIP_LOG_VARIABLE, Tool};

/// The compiling steps select the same packages and features, so the C libraries are built once.
const EVERYTHING: [&str; 3] = ["--locked", "--workspace", "--all-features"];
const ADAPTERS: [&str; 2] = ["github", "gitea"];
/// What an embedder of `drover-classify` must never have to compile.
const HEAVY_CRATES: [&str; 3] = ["reqwest", "git2", "tokio"];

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
    Embedding,
    Deny,
    Clippy,
    Adapters,
    Docs,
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
            Step::Embedding => classify_is_light(),
            Step::Deny => deny(options.advisories, &mut skipped),
            Step::Clippy => clippy(),
            Step::Adapters => ADAPTERS.into_iter().try_for_each(adapter_stands_alone),
            Step::Docs => docs(),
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

fn classify_is_light() -> Result<()> {
    let output = cargo("tree")
        .args(["--locked", "--package=drover-classify", "--all-features"])
        .args(["--edges=no-dev", "--prefix=none"])
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "cargo tree failed");
    let tree = String::from_utf8(output.stdout)?;
    let mut names = tree.lines().filter_map(|line| line.split(' ').next());
    match names.find(|name| HEAVY_CRATES.contains(name)) {
        Some(name) => bail!("drover-classify must not depend on {name}"),
        None => Ok(()),
    }
}

fn deny(advisories: bool, skipped: &mut Vec<String>) -> Result<()> {
    let program = match Tool::CargoDeny.find() {
        Ok(program) => program,
        Err(missing) if drover_testkit::in_ci() => return Err(missing.into()),
        Err(missing) => {
            skipped.push(format!("SKIPPED the deny step: {missing}"));
            return Ok(());
        }
    };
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
    test.args(EVERYTHING).arg("--no-fail-fast");
    succeed(test.env(SKIP_LOG_VARIABLE, log.path()))?;
    skipped.extend(fs::read_to_string(log.path())?.lines().map(str::to_owned));
    Ok(())
}

fn cargo(subcommand: &str) -> Command {
    let program = env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    let mut cargo = in_workspace(Command::new(program));
    cargo.arg(subcommand);
    cargo
}

fn in_workspace(mut command: Command) -> Command {
    command.current_dir(crate::workspace_root());
    // `cargo run` set these to describe xtask. Build scripts that watch them would run again.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command
}

fn succeed(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status();
    let status = status.with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "{program} ended with {status}");
    Ok(())
}
