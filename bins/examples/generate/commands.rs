//! The command reference.

use std::fmt::Write;

use clap::Command;
use clap::error::ErrorKind;

use crate::Result;

const HEADING: &str = "\
# Commands

This page is each command's `--help`. `cargo xtask generate` writes it, so make changes in the code.

| Command | Job |
|---|---|
";

pub(crate) fn page() -> Result<String> {
    let commands = drover::commands::all();
    let mut page = HEADING.to_owned();
    for command in &commands {
        let name = command.get_name();
        let about = command.get_about().ok_or_else(|| format!("{name} has no description"))?;
        writeln!(page, "| [`{name}`](#{name}) | {} |", about.to_string().replace('|', "\\|"))?;
    }
    for command in commands {
        writeln!(page, "\n## {}\n\n```text", command.get_name())?;
        for line in help(command)?.lines() {
            writeln!(page, "{}", line.trim_end())?;
        }
        writeln!(page, "```")?;
    }
    Ok(page)
}

/// Asks as a user would, because clap chooses between its short and long layouts while parsing.
fn help(command: Command) -> Result<String> {
    let name = command.get_name().to_owned();
    match command.term_width(0).try_get_matches_from([&name, "--help"]) {
        Err(help) if help.kind() == ErrorKind::DisplayHelp => Ok(help.to_string()),
        _ => Err(format!("{name} does not answer --help").into()),
    }
}
