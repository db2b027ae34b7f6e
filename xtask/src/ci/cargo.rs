//! Running cargo and other programs from the root of the workspace.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// Whatever CI compiles selects the same packages and features, so that nothing is built twice.
pub(crate) const EVERYTHING: [&str; 3] = ["--locked", "--workspace", "--all-features"];

pub(crate) fn cargo(subcommand: &str) -> Command {
    let program = env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    let mut cargo = in_workspace(Command::new(program));
    cargo.arg(subcommand);
    cargo
}

pub(crate) fn in_workspace(mut command: Command) -> Command {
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

pub(crate) fn succeed(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status();
    let status = status.with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "{program} ended with {status}");
    Ok(())
}

/// The standard output of a command that must succeed.
pub(crate) fn read(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// Runs `cargo build`, and returns the programs that it made, wherever the target folder is.
pub(crate) fn build(arguments: &[&str]) -> Result<Vec<PathBuf>> {
    let mut build = cargo("build");
    let messages = read(build.args(arguments).arg("--message-format=json-render-diagnostics"))?;
    let messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    Ok(messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).collect())
}

pub(crate) fn metadata(arguments: &[&str]) -> Result<Value> {
    let text = read(cargo("metadata").args(["--locked", "--format-version=1"]).args(arguments))?;
    Ok(serde_json::from_str(&text)?)
}

/// The packages of a [`metadata`] answer.
pub(crate) fn packages(metadata: &Value) -> impl Iterator<Item = &Value> {
    metadata["packages"].as_array().into_iter().flatten()
}
