//! Who reads the text, and what their screen can show.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use drover_classify::StateGroup;
use drover_facts::one_line;

/// A terminal.
#[derive(Debug, Clone, Copy)]
pub struct Terminal {
    /// How many columns it has.
    pub width: usize,
    /// Whether colour is wanted.
    pub has_colour: bool,
}

/// Whom a line is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    /// A person, who sees the same word for a state in every command.
    Person,
    /// A program, which gets each command's exact word.
    Program,
}

/// How a piece of text looks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Tone {
    Plain,
    Bold,
    Dim,
    Red,
    Green,
    Yellow,
    Magenta,
    Cyan,
}

impl Terminal {
    /// The text in that tone, if colour is wanted.
    pub fn paint(self, text: &str, tone: Tone) -> String {
        let style = match tone {
            _ if !self.has_colour => Style::new(),
            Tone::Plain => Style::new(),
            Tone::Bold => Style::new().bold(),
            Tone::Dim => Style::new().dimmed(),
            Tone::Red => AnsiColor::Red.on_default(),
            Tone::Green => AnsiColor::Green.on_default(),
            Tone::Yellow => AnsiColor::Yellow.on_default(),
            Tone::Magenta => AnsiColor::Magenta.on_default(),
            Tone::Cyan => AnsiColor::Cyan.on_default(),
        };
        format!("{style}{text}{style:#}")
    }
}

impl Reader {
    pub(crate) fn word(self, group: StateGroup, exact: impl Display) -> String {
        match self {
            Self::Person => group.to_string(),
            Self::Program => exact.to_string(),
        }
    }
}

impl From<StateGroup> for Tone {
    fn from(group: StateGroup) -> Self {
        match group {
            StateGroup::NeedsPerson => Self::Magenta,
            StateGroup::NeedsWork => Self::Red,
            StateGroup::Ready => Self::Green,
            StateGroup::Behind => Self::Cyan,
            StateGroup::Waiting => Self::Yellow,
            StateGroup::Merged | StateGroup::Closed => Self::Dim,
        }
    }
}

/// Each item as exactly one line, with nothing that could steer a terminal.
pub fn safe(lines: impl IntoIterator<Item = impl Display>) -> String {
    lines.into_iter().map(|line| one_line(&line.to_string()) + "\n").collect()
}
