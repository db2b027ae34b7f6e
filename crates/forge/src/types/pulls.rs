//! Reading pull requests.

use drover_facts::{Actor, PrNumber};

/// How much of a pull request to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Enough to know what has been said. Mergeability is not waited for.
    Conversation,
    /// Enough for a verdict. The stack, the policy and the counts may be left unknown.
    Verdict,
    /// Everything.
    Full,
}

/// What a listing says of a pull request.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PrSummary {
    /// Its number.
    pub number: PrNumber,
    /// Its title.
    pub title: String,
    /// Its page.
    pub url: String,
    /// Who opened it.
    pub author: Option<Actor>,
    /// Its labels.
    pub labels: Vec<String>,
    /// Its own branch, unless that is in a fork. Only a listing gives it.
    pub branch: Option<String>,
    /// The branch that it merges into, so that a batch reads each base once.
    pub base_ref: Option<String>,
    /// How many threads it has, so that a batch pays for no more.
    pub thread_count: Option<u32>,
}

impl PrSummary {
    /// Whether it is a train's batch, which is no member of the fleet.
    pub fn is_batch(&self) -> bool {
        self.branch.as_ref().is_some_and(|it| it.starts_with(drover_facts::BATCH_BRANCHES))
    }
}

impl From<PrNumber> for PrSummary {
    fn from(number: PrNumber) -> Self {
        Self { number, ..Self::default() }
    }
}

/// Pull requests to read, which may still be arriving.
pub type PrPages<'a> = &'a mut (dyn Iterator<Item = Vec<PrSummary>> + Send);
