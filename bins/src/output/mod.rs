//! Printing. Text from a forge passes through here, and loses its control characters on the way.

mod terminal;

use std::fmt::Display;
use std::io::{self, Write};

use drover_client::Error;
use drover_facts::one_line;
use serde::Serialize;

pub(crate) use self::terminal::{Progress, reader, terminal};

/// Prints each item as exactly one line.
pub(crate) fn lines(lines: impl IntoIterator<Item = impl Display>) -> io::Result<()> {
    verbatim(&drover_view::safe(lines))
}

/// The same for what has been done, which stays done whether or not anyone is left to read of it.
pub(crate) fn deeds(deeds: impl IntoIterator<Item = impl Display>) {
    lines(deeds).unwrap_or_else(|error| failure(&error.into()));
}

/// Prints a value as one line of JSON.
pub(crate) fn json(value: &impl Serialize) -> io::Result<()> {
    let json = serde_json::to_string(value)?;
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
pub(crate) fn verbatim(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())
}

/// Prints it, unless it is only that the reader went away, as `head` does.
pub(crate) fn failure(cause: &Error) {
    if !matches!(cause, Error::Undelivered(it) if it.kind() == io::ErrorKind::BrokenPipe) {
        error(cause);
    }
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
