//! Printing. Text from a forge passes through here, and loses its control characters on the way.

mod readiness;
mod table;
mod terminal;

use std::fmt::Display;
use std::io::{self, Write};

use drover_facts::one_line;
use serde::Serialize;

pub(crate) use self::readiness::readiness;
pub(crate) use self::table::{Cell, table};
pub(crate) use self::terminal::{Colour, Progress, Terminal};
use crate::error::Error;

/// Prints each item as exactly one line.
pub(crate) fn lines(lines: impl IntoIterator<Item = impl Display>) -> Result<(), Error> {
    let lines = lines.into_iter().map(|line| one_line(&line.to_string()) + "\n");
    verbatim(&lines.collect::<String>())
}

/// Prints a value as one line of JSON.
pub(crate) fn json(value: &impl Serialize) -> Result<(), Error> {
    let json = serde_json::to_string(value).map_err(|error| Error::Print(error.into()))?;
    // JSON demands escapes only below the space, and a terminal obeys more characters than those.
    let mut safe = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        let is_plain = character.is_ascii_graphic() || {
            let text = character.to_string();
            one_line(&text) == text
        };
        match is_plain {
            true => safe.push(character),
            false => safe += &format!("\\u{:04x}", u32::from(character)),
        }
    }
    verbatim(&(safe + "\n"))
}

/// Prints text that has already been made safe.
pub(crate) fn verbatim(text: &str) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).map_err(Error::Print)
}

pub(crate) fn error(message: impl Display) {
    diagnostic(format_args!("error: {message}"));
}

pub(crate) fn warning(message: impl Display) {
    diagnostic(format_args!("warning: {message}"));
}

/// Writes one line to standard error. If that fails, there is nowhere left to say so.
pub(crate) fn diagnostic(message: impl Display) {
    let _ = io::stderr().write_all((one_line(&message.to_string()) + "\n").as_bytes());
}
