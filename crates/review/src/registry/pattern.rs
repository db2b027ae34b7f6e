//! Regular expressions that cost nothing until they are used.

use std::sync::OnceLock;

use regex::{Captures, Regex};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::markdown::Text;

/// A regular expression.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(with = "String", inline)]
pub(crate) struct Pattern {
    source: String,
    compiled: OnceLock<Result<Regex, regex::Error>>,
}

#[derive(Debug, thiserror::Error)]
#[error("`{pattern}` is not a regular expression: {cause}")]
pub(crate) struct PatternError {
    pattern: String,
    cause: String,
}

impl Pattern {
    /// Why it is no regular expression, if it is none.
    pub(crate) fn fault(&self) -> Option<PatternError> {
        let error = self.compiled().as_ref().err()?.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Some(PatternError { pattern: self.source.clone(), cause: cause.to_owned() })
    }

    /// Its first match in `text`.
    pub(crate) fn captures<'t>(&self, text: &'t str) -> Option<Captures<'t>> {
        self.compiled().as_ref().ok()?.captures(text)
    }

    /// Whether it matches anywhere in `text`.
    pub(crate) fn is_match(&self, text: &str) -> bool {
        self.compiled().as_ref().is_ok_and(|regex| regex.is_match(text))
    }

    /// Its matches.
    pub(crate) fn all<'t>(&self, text: &'t str) -> impl Iterator<Item = Captures<'t>> {
        self.compiled().iter().flat_map(move |regex| regex.captures_iter(text))
    }

    /// Its matches that start outside code, where a bot may be quoting anything at all.
    pub(crate) fn in_prose<'t>(&self, text: &Text<'t>) -> impl Iterator<Item = Captures<'t>> {
        self.all(text.as_str()).filter(|found| !text.is_code(found.get_match().start()))
    }

    fn compiled(&self) -> &Result<Regex, regex::Error> {
        self.compiled.get_or_init(|| Regex::new(&self.source))
    }
}

/// Whether any of `patterns` matches outside code.
pub(crate) fn any_in_prose(patterns: &[Pattern], text: &Text<'_>) -> bool {
    patterns.iter().any(|pattern| pattern.in_prose(text).next().is_some())
}

impl From<String> for Pattern {
    fn from(source: String) -> Self {
        Self { source, compiled: OnceLock::new() }
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl Eq for Pattern {}
