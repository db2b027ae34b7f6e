//! A command that the user names, split into arguments without a shell.

use std::borrow::Cow;
use std::fmt;
use std::process::Command;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Error as _, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// A program and its arguments. With no words at all it stands for no command.
///
/// One string is split by the shell's rules of quoting, and nothing in it is expanded. The bare
/// words `claude` and `codex` are presets for those agents as fixers.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CommandLine(Vec<String>);

/// The text cannot be run as one command.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum InvalidCommandLine {
    /// A quote is left open.
    #[error("the command has a quote that is never closed; close it")]
    OpenQuote,
    /// It would need a shell.
    #[error("`{0}` needs a shell, and the command is run without one; write sh -c '...'")]
    NeedsShell(String),
}

impl CommandLine {
    /// The words as they were given.
    pub fn argv(&self) -> &[String] {
        &self.0
    }

    /// Whether it stands for no command.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Itself, unless it is empty.
    pub fn or_none(self) -> Option<Self> {
        (!self.is_empty()).then_some(self)
    }

    /// The command of exactly these words, unless there are none.
    pub fn command(&self) -> Option<Command> {
        let (program, arguments) = self.0.split_first()?;
        let mut command = Command::new(program);
        command.args(arguments);
        Some(command)
    }
}

impl From<Vec<String>> for CommandLine {
    fn from(argv: Vec<String>) -> Self {
        Self(argv)
    }
}

impl FromStr for CommandLine {
    type Err = InvalidCommandLine;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let argv = shlex::split(text).ok_or(InvalidCommandLine::OpenQuote)?;
        // Passed on as arguments, these would make `lint && test` succeed without the test.
        let is_operator = |word: &&String| {
            matches!(word.as_str(), "&&" | "||" | "|" | ";" | "&" | ">" | ">>" | "<" | "2>&1")
                && text.split_whitespace().any(|bare| bare == *word)
        };
        match argv.iter().find(is_operator) {
            Some(operator) => Err(InvalidCommandLine::NeedsShell(operator.clone())),
            None => Ok(Self(argv)),
        }
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = shlex::try_join(self.0.iter().map(String::as_str));
        formatter.write_str(&quoted.unwrap_or_else(|_| self.0.join(" ")))
    }
}

impl<'de> Deserialize<'de> for CommandLine {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Words)
    }
}

impl JsonSchema for CommandLine {
    fn schema_name() -> Cow<'static, str> {
        "CommandLine".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A command, as one string or a list of words. No shell runs it.",
            "type": ["string", "array"],
            "items": { "type": ["string", "integer", "boolean"] },
        })
    }
}

struct Words;

impl<'de> Visitor<'de> for Words {
    type Value = CommandLine;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a command, as one string or a list of strings")
    }

    fn visit_unit<E>(self) -> Result<CommandLine, E> {
        Ok(CommandLine::default())
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<CommandLine, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut words: A) -> Result<CommandLine, A::Error> {
        let mut argv = Vec::new();
        // YAML reads the `3` of `[make, -j, 3]` as a number.
        while let Some(word) = words.next_element::<serde_json::Value>()? {
            argv.push(match word {
                serde_json::Value::String(word) => word,
                word if word.is_i64() || word.is_boolean() => word.to_string(),
                word => return Err(A::Error::custom(format!("put the argument {word} in quotes"))),
            });
        }
        Ok(CommandLine(argv))
    }
}
