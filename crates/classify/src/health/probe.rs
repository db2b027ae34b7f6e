//! What is read to judge the platform.

use chrono::TimeDelta;
use drover_facts::{BranchRuns, PrFacts, PrNumber, StatusPage, Time};

/// The parts of the names of the services that can hold up a check.
pub const COMPONENTS: [&str; 5] =
    ["actions", "api requests", "webhooks", "pull requests", "git operations"];

/// Everything that was read. An error is the reason why something could not be.
#[derive(Debug, Clone)]
pub struct Probe {
    /// `owner/name`, if it is known.
    pub repo: Option<String>,
    /// The pull request.
    pub subject: Subject,
    /// The status site's summary; `None` for a forge that has no such site.
    pub page: Option<Result<StatusPage, String>>,
    /// Where that was read.
    pub page_url: Option<String>,
    /// A service counts when its name holds one of these, in any letter case.
    pub components: Vec<String>,
    /// How old a head must be before a missing run means anything.
    pub min_age: TimeDelta,
}

impl Default for Probe {
    fn default() -> Self {
        Self {
            repo: None,
            subject: Subject::NoPull,
            page: None,
            page_url: None,
            components: COMPONENTS.map(str::to_owned).to_vec(),
            min_age: TimeDelta::minutes(5),
        }
    }
}

/// How far the reading of the pull request got.
#[derive(Debug, Clone)]
pub enum Subject {
    /// The repository could not be worked out.
    NoRepo(String),
    /// None was named, and the current branch has none.
    NoPull,
    /// It could not be read.
    Unread(Option<PrNumber>, String),
    /// It was read.
    Read {
        /// Its facts.
        facts: Box<PrFacts>,
        /// When its head was committed.
        committed_at: Result<Option<Time>, String>,
        /// Its branch's runs.
        runs: Result<BranchRuns, String>,
    },
}
