//! Reading pull requests.

use drover_facts::{Actor, PrFacts, PrNumber};

use crate::ForgeError;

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

/// Reads one pull request at a time.
pub trait ReadPulls {
    /// Reads a pull request, every list to its end and all at one head.
    ///
    /// A part that cannot be read is a gap in its section, not an error. While the forge is still
    /// working out mergeability it is asked again, for a few seconds at most.
    fn pull_request(&self, number: PrNumber, scope: Scope) -> Result<PrFacts, ForgeError>;

    /// The pull request from `branch` of `owner`'s fork, or of this repository when no owner is
    /// given: the open one, else the latest.
    fn find_by_branch(
        &self,
        owner: Option<&str>,
        branch: &str,
    ) -> Result<Option<PrNumber>, ForgeError>;

    /// The account that the token belongs to.
    fn viewer(&self) -> Result<Actor, ForgeError>;
}

/// Reads many pull requests for less than the price of each.
pub trait ReadFleet {
    /// Every open pull request, oldest first; only those into `base`, if one is given.
    fn open_pulls(&self, base: Option<&str>) -> Result<Vec<PrSummary>, ForgeError>;

    /// Reads each in [full](Scope::Full) and hands it over, once, in any order.
    /// One that cannot be read does not stop the others.
    fn read_each(
        &self,
        pulls: &[PrSummary],
        each: &mut dyn FnMut(PrNumber, Result<PrFacts, ForgeError>),
    );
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
    /// How many threads it has, so that a batch pays for no more.
    pub thread_count: Option<u32>,
}

impl From<PrNumber> for PrSummary {
    fn from(number: PrNumber) -> Self {
        Self { number, ..Self::default() }
    }
}
