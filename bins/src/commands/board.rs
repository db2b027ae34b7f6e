//! `pr-board`.

use std::io::{self, IsTerminal};
use std::time::Duration;

use drover_board::BoardOptions;
use drover_client::{Client, Error, input};
use ratatui::DefaultTerminal;
use ratatui::crossterm::{cursor, execute};

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, GateFlags, SelectionFlags};
use crate::output;

/// Show the fleet on one live screen, grouped by who must act
#[derive(Debug, clap::Parser)]
#[command(name = "pr-board", version, after_help = AFTER_HELP)]
#[command(mut_arg("json", |flag| flag.hide(true)))]
pub struct Args {
    #[command(flatten)]
    selection: SelectionFlags,
    /// The pause between two looks
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = input::interval)]
    interval: Duration,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
Keys:
  j, k, arrows  move; also page up, page down, g and G
  enter         its blockers, findings, failed log and journal
  /             filter by any words of a row; esc clears
  o             open it in $BROWSER
  r             start its failed jobs again
  m             merge it at the head shown, or update it if it is behind
  t             start a train of those shown in its repository that are ready or behind
  u             look again now
  q             leave

Example:
  pr-board --author @me --owner acme

Exit codes:
  0  you left
  1  error
  2  bad usage, or there is no terminal";

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let is_dumb = client.locator.environment.get("TERM") == Some("dumb");
        let terminal = output::terminal()
            .filter(|_| io::stdin().is_terminal() && !is_dumb && !self.common.json);
        let no_terminal =
            "pr-board needs a terminal; a program can use pr-status --json or pr-watch --follow";
        let has_colour = terminal.ok_or_else(|| Error::Usage(no_terminal.to_owned()))?.has_colour;
        if self.common.verbose && io::stderr().is_terminal() {
            return Err(Error::Usage(
                "--verbose would write over the board; add 2>FILE".to_owned(),
            ));
        }
        let options =
            BoardOptions { selection: self.selection.into(), interval: self.interval, has_colour };
        on_the_whole_screen(|screen| drover_board::run(client.with(self.gate), options, screen))?
            .map(|()| Exit::OK)
    }
}

/// Lends `job` the terminal, and gives that back as it was: also after a signal, or a panic on any thread.
pub fn on_the_whole_screen<T>(job: impl FnOnce(&mut DefaultTerminal) -> T) -> io::Result<T> {
    let report = std::panic::take_hook();
    drover_exec::before_ending(give_back);
    let answer = ratatui::try_init().map(|mut screen| {
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
            std::process::exit(101);
        }));
        job(&mut screen)
    });
    give_back();
    answer
}

fn give_back() {
    _ = ratatui::try_restore().and_then(|()| execute!(io::stdout(), cursor::Show));
}
