//! The list of commands, from which their manual is made, and `drover`, which runs one.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::ExitCode;

use clap::CommandFactory;

use crate::cli::{Command, main};
use crate::exit::Exit;
use crate::output;

type Job = (fn() -> clap::Command, fn(Vec<OsString>) -> ExitCode);

const AFTER_HELP: &str = "\
Example:
  drover ready 38    # the same as pr-ready 38

Exit codes:
  0  the commands were listed; otherwise the job's own
  2  there is no such job";

/// In the order of a pull request's life.
const JOBS: &[(&str, Job)] = &[
    ("doctor", job::<super::doctor::Args>()),
    ("ship", job::<super::ship::Args>()),
    ("status", job::<super::status::Args>()),
    ("board", job::<super::board::Args>()),
    ("ready", job::<super::ready::Args>()),
    ("classify", job::<super::classify::Args>()),
    ("watch", job::<super::watch::Args>()),
    ("logs", job::<super::logs::Args>()),
    ("health", job::<super::health::Args>()),
    ("reviewers", job::<super::reviewers::Args>()),
    ("feedback", job::<super::feedback::Args>()),
    ("resolve", job::<super::resolve::Args>()),
    ("comment", job::<super::comment::Args>()),
    ("stack", job::<super::stack::Args>()),
    ("merge", job::<super::merge::Args>()),
    ("train", job::<super::train::Args>()),
    ("teardown", job::<super::teardown::Args>()),
    ("loop", (super::drive::Args::command, run_the_loop)),
    ("journal", job::<super::journal::Args>()),
    ("mcp", job::<super::mcp::Args>()),
];

const fn job<C: Command>() -> Job {
    (C::command, main::<C>)
}

/// The definition of every binary.
pub fn all() -> Vec<clap::Command> {
    JOBS.iter().map(|(_, (definition, _))| definition()).chain([drover()]).collect()
}

/// Runs the job that the first argument names, as git does, or else lists the jobs.
pub fn dispatch() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let wanted =
        arguments.first().and_then(|it| it.to_str()).map(|it| it.trim_start_matches("pr-"));
    let Some((name, (_, run))) = JOBS.iter().find(|(name, _)| Some(*name) == wanted) else {
        drover().get_matches();
        return drover().print_help().map_or(Exit::ERROR, |()| Exit::OK).into();
    };
    arguments[0] = format!("pr-{name}").into();
    run(arguments)
}

fn drover() -> clap::Command {
    let jobs = JOBS.iter().map(|(name, (definition, _))| definition().name(name));
    let about = "List Drover's commands, or run one";
    let drover = clap::Command::new("drover").about(about).version(env!("CARGO_PKG_VERSION"));
    drover.subcommands(jobs).subcommand_value_name("JOB").after_help(AFTER_HELP)
}

fn run_the_loop(arguments: Vec<OsString>) -> ExitCode {
    let program = std::env::current_exe().unwrap_or_default().with_file_name("pr-loop");
    let error = std::process::Command::new(&program).args(&arguments[1..]).exec();
    output::error(format_args!(
        "cannot run {}: {error}; install it beside drover",
        program.display()
    ));
    Exit::ERROR.into()
}
