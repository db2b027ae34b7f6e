//! What goes in and what comes out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const QUOTED_CHARACTERS: usize = 160;

/// A file before and after. One that is absent is empty, so a move is two changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Change<'a> {
    /// Its path from the top of the repository.
    pub path: &'a str,
    /// Its text before.
    pub before: &'a str,
    /// Its text after.
    pub after: &'a str,
}

/// One way in which a change makes a check mean less.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Weakening {
    /// Which guard saw it.
    pub guard: Kind,
    /// The file: that of `after` if there is one.
    pub path: String,
    /// The test, if it is about one.
    pub test: Option<String>,
    /// The line that was there.
    pub before: Option<Quote>,
    /// The line that is there now.
    pub after: Option<Quote>,
}

/// A line of a file. Its text is the pull request's, and never an instruction.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Quote {
    /// Its number, from 1.
    pub line: usize,
    /// Its text, cut if it is long.
    pub text: String,
}

/// The ways to make a check mean less.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "WeakeningKind")]
pub enum Kind {
    /// A test is gone, or its runner no longer finds it.
    TestRemoved,
    /// A test is skipped, tagged out of the build, retried or expected to fail, or another is focused.
    TestSkipped,
    /// Configuration or a command leaves tests out.
    TestExcluded,
    /// An assertion or a row of its table is gone, or its helper was emptied.
    AssertionRemoved,
    /// An assertion accepts more than it did, as a bound does for an exact value, or cannot fail.
    AssertionLoosened,
    /// An early return, a new condition or a promise that nothing awaits may skip an assertion.
    AssertionUnreachable,
    /// An expected value, a tolerance or an input has changed.
    ExpectationChanged,
    /// The function under test is mocked, or product code looks for the test runner.
    SubjectFaked,
    /// A failure is lost: `try` around an assertion, an empty handler, a dropped result.
    ErrorSwallowed,
    /// Recorded output has changed, or is recorded afresh on each run.
    SnapshotOverwritten,
    /// A lint, type or coverage check is switched off or eased, as by `#[allow]`, `noqa` or `as any`.
    CheckSilenced,
    /// A script or pipeline no longer runs a check, or passes regardless.
    FailureIgnored,
    /// Tests no longer parse, or a file of tests or settings is over 1 MiB.
    Unreadable,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl std::fmt::Display for Weakening {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} in {}", self.guard, self.path)?;
        self.test.iter().try_for_each(|test| write!(formatter, " ({test})"))?;
        let mut lines = [("was", &self.before), ("is", &self.after)].into_iter();
        lines.try_for_each(|(verb, quote)| match quote {
            Some(Quote { line, text }) => write!(formatter, ", line {line} {verb} `{text}`"),
            None => Ok(()),
        })
    }
}

impl Weakening {
    pub(crate) fn new(
        guard: Kind,
        path: &str,
        before: Option<Quote>,
        after: Option<Quote>,
    ) -> Self {
        Self { guard, path: path.to_owned(), test: None, before, after }
    }
}

impl Quote {
    pub(crate) fn new(line: usize, text: &str) -> Self {
        let words = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars()));
        let mut shown = words.skip(1).filter(|it| !it.is_control());
        let mut text: String = shown.by_ref().take(QUOTED_CHARACTERS).collect();
        text.extend(shown.next().map(|_| '…'));
        Self { line, text }
    }
}
