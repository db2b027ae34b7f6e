//! One assessment in progress. Each of the files beside this one adds a kind of blocker to it.

use drover_facts::{PrFacts, Time};

use super::blocker::{Blocker, Code};
use super::options::ReadinessOptions;

pub(super) struct Assessment<'a> {
    pub(super) facts: &'a PrFacts,
    pub(super) options: &'a ReadinessOptions,
    pub(super) now: Time,
    pub(super) blockers: Vec<Blocker>,
    pub(super) notes: Vec<String>,
}

impl Assessment<'_> {
    pub(super) fn has(&self, code: Code) -> bool {
        self.blockers.iter().any(|blocker| blocker.code == code)
    }

    /// The pull request, as a command takes it.
    pub(super) fn name(&self) -> String {
        match self.options.is_elsewhere && !self.facts.url.is_empty() {
            true => self.facts.url.clone(),
            false => self.facts.number.to_string(),
        }
    }
}
