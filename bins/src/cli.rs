//! What every binary does around its own job.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::process::ExitCode;
use std::sync::Arc;

use drover_client::{Client, Error};

use crate::exit::Exit;
use crate::output;
use crate::spending::Spending;

/// A binary's arguments, and its job.
pub trait Command: clap::Parser {
    /// Does the job and prints the answer.
    fn run(self, client: Client) -> Result<Exit, Error>;

    /// Reports arguments that do not parse.
    fn misused(error: clap::Error) -> Exit {
        error.exit()
    }
}

/// Runs a command. The first argument is its name.
pub fn main<C: Command>(arguments: Vec<OsString>) -> ExitCode {
    // Help is wrapped for a terminal, and left whole for a program.
    let definition =
        if std::io::stdout().is_terminal() { C::command() } else { C::command().term_width(0) };
    let name = definition.get_name().to_owned();
    let parse = |it: clap::ArgMatches| Ok((C::from_arg_matches(&it)?, it.get_flag("verbose")));
    let (command, is_verbose) = match definition.try_get_matches_from(arguments).and_then(parse) {
        Ok(parsed) => parsed,
        Err(error) => return C::misused(error).into(),
    };
    let exit = with_client(&name, is_verbose, |client| {
        let listening =
            drover_exec::end_children_on_signal().map_err(Error::about("cannot listen for Ctrl-C"));
        listening.and_then(|()| command.run(client)).inspect_err(output::failure)
    });
    exit.unwrap_or_else(|error| if error.is_usage() { Exit::USAGE } else { Exit::ERROR }).into()
}

/// Gives `job` a client of this process, whose diagnostics go to standard error.
pub(crate) fn with_client<T>(name: &str, is_verbose: bool, job: impl FnOnce(Client) -> T) -> T {
    let folder = std::env::current_dir().unwrap_or_else(|_| ".".into());
    let client = Client::new(std::env::vars_os().collect(), folder)
        .named(name)
        .on_warning(|it| output::warning(it));
    if !is_verbose {
        return job(client);
    }
    let spending = Arc::new(Spending::default());
    let log = Arc::clone(&spending);
    let answer = job(client.on_request(move |exchange| log.log(exchange)));
    spending.report();
    answer
}
