//! What is shown only to a person at a terminal.

use std::io::{self, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use drover_view::{Reader, Terminal};

const USUAL_WIDTH: usize = 80;

/// The terminal on standard output; `None` when that goes to a pipe or a file.
pub(crate) fn terminal() -> Option<Terminal> {
    let stdout = io::stdout();
    stdout.is_terminal().then(|| {
        let size = rustix::termios::tcgetwinsize(&stdout).ok();
        let width = size.map(|size| usize::from(size.ws_col)).filter(|width| *width > 0);
        let width = width.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok());
        let has_colour = AutoStream::choice(&stdout) != ColorChoice::Never;
        Terminal { width: width.unwrap_or(USUAL_WIDTH), has_colour }
    })
}

pub(crate) fn reader() -> Reader {
    if io::stdout().is_terminal() { Reader::Person } else { Reader::Program }
}

/// One line on standard error that is rewritten in place, and wiped when this is dropped.
pub(crate) struct Progress {
    is_shown: bool,
}

impl Progress {
    pub(crate) fn new(is_wanted: bool) -> Self {
        Self { is_shown: is_wanted && io::stderr().is_terminal() }
    }

    pub(crate) fn show(&self, text: &str) {
        if self.is_shown {
            let _ = io::stderr().write_all(format!("\r\x1b[K{text}").as_bytes());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.show("");
    }
}
