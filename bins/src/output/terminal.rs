//! What is shown only to a person at a terminal.

use std::io::{self, IsTerminal, Write};

use crate::environment::Environment;

const USUAL_WIDTH: usize = 80;

/// The terminal on standard output.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Terminal {
    pub(crate) width: usize,
    pub(crate) has_colour: bool,
}

/// A colour, as its SGR code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Colour {
    Plain = 0,
    Bold = 1,
    Dim = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
    Magenta = 35,
}

impl Terminal {
    /// `None` when the output goes to a pipe or a file.
    pub(crate) fn detect(environment: &Environment) -> Option<Self> {
        let stdout = io::stdout();
        stdout.is_terminal().then(|| {
            let size = rustix::termios::tcgetwinsize(&stdout).ok();
            let width = size.map(|size| usize::from(size.ws_col)).filter(|width| *width > 0);
            let width = width.or_else(|| environment.get("COLUMNS")?.parse().ok());
            let has_colour = environment.get("NO_COLOR").is_none()
                && environment.get("CLICOLOR") != Some("0")
                && environment.get("TERM") != Some("dumb");
            Self { width: width.unwrap_or(USUAL_WIDTH), has_colour }
        })
    }

    pub(crate) fn paint(self, text: &str, colour: Colour) -> String {
        match self.has_colour && colour != Colour::Plain {
            true => format!("\x1b[{}m{text}\x1b[0m", colour as u8),
            false => text.to_owned(),
        }
    }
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
