//! What is shown only to a person at a terminal.

use std::io::{self, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::Style;

const USUAL_WIDTH: usize = 80;

/// The terminal on standard output.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Terminal {
    pub(crate) width: usize,
    pub(crate) has_colour: bool,
}

impl Terminal {
    /// `None` when the output goes to a pipe or a file.
    pub(crate) fn detect() -> Option<Self> {
        let stdout = io::stdout();
        stdout.is_terminal().then(|| {
            let size = rustix::termios::tcgetwinsize(&stdout).ok();
            let width = size.map(|size| usize::from(size.ws_col)).filter(|width| *width > 0);
            let width = width.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok());
            let has_colour = AutoStream::choice(&stdout) != ColorChoice::Never;
            Self { width: width.unwrap_or(USUAL_WIDTH), has_colour }
        })
    }

    pub(crate) fn paint(self, text: &str, style: Style) -> String {
        if self.has_colour { format!("{style}{text}{style:#}") } else { text.to_owned() }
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
