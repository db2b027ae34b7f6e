//! The few lines of a CI log that explain its failure.
//!
//! [`excerpt`] reads a log once, in memory that does not grow with it. It finds the step that
//! failed, ranks that step's lines by how much they explain, and keeps the best with their
//! neighbours. It knows the runners' markers and the habits of common tools, and no project's.
//!
//! ```
//! use drover_excerpt::{Options, excerpt};
//!
//! let log = "##[group]Run make\n##[endgroup]\ncc -c a.c\na.c:3:1: error: expected ';'\n\
//!            make: stopped\n##[error]Process completed with exit code 2.\nPost job cleanup.\n";
//! let found = excerpt(log.as_bytes(), &Options::new(2))?;
//! assert_eq!(found.step.as_deref(), Some("Run make"));
//! assert_eq!(found.lines[0].text, "a.c:3:1: error: expected ';'");
//! # Ok::<(), std::io::Error>(())
//! ```

mod job;
mod lines;
mod marker;
mod rank;
mod report;
mod step;

use std::io::{self, Read};

use schemars::JsonSchema;
use serde::Serialize;

/// What to look for.
#[derive(Debug, Clone)]
pub struct Options {
    /// The most lines to give.
    pub lines: usize,
    /// When the failing step began, in UTC as `2026-03-01T09:30:00`, if the forge says.
    /// An error before then is from a step that was allowed to fail.
    pub failed_since: Option<String>,
}

impl Options {
    /// Asks for at most `lines` lines.
    pub fn new(lines: usize) -> Self {
        Self { lines, failed_since: None }
    }
}

/// What explains a failure.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Excerpt {
    /// The first step that failed, where the log shows it.
    pub step: Option<String>,
    /// The lines, in the log's order.
    pub lines: Vec<Line>,
}

/// One line, without its timestamp, colours or control characters, and cut if it is very long.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Line {
    /// Its place in the log, from 1.
    pub number: u64,
    /// What it says.
    pub text: String,
}

/// Reads `log` to its end. Any bytes will do; only a failed read is an error.
pub fn excerpt(log: impl Read, options: &Options) -> io::Result<Excerpt> {
    let mut job = job::Job::new(options);
    lines::for_each(log, |line| job.read(line))?;
    Ok(job.finish())
}
