//! What the loop asks of whatever makes a round's commits.

use drover_config::CommandLine;
use drover_facts::{PrFacts, PrNumber, Sha};
use drover_review::Disposition;

use crate::brief::Brief;
use crate::stop::Stop;

/// Makes and pushes a round's commits. Different pull requests may be worked on at once.
pub trait Fixer: Sync {
    /// Checks out the head, runs the fixer, applies the guards and verifies. It pushes nothing.
    fn fix(&self, facts: &PrFacts, brief: &Brief) -> Attempt;

    /// Pushes the commit that an earlier [`fix`](Self::fix) gave, if the branch is still at `from`.
    /// A branch that is already at `commit` is a success.
    fn push(&self, facts: &PrFacts, from: &Sha, commit: &Sha) -> Result<Push, Stop>;

    /// Removes the pull request's working files. Commits that a guard stopped stay under their ref.
    fn clear(&self, number: PrNumber);
}

/// One call of the fixer.
#[derive(Debug, Clone, PartialEq)]
pub struct Attempt {
    /// What came of it.
    pub outcome: Result<Fix, FixError>,
    /// What it cost, where the program says.
    pub cost_usd: Option<f64>,
    /// The end of what the fixer printed, if it was run.
    pub transcript: Option<String>,
}

/// Why a round gave no fix.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FixError {
    /// A guard stopped it.
    #[error(transparent)]
    Stopped(#[from] Stop),
    /// The fixer's model did not answer, which says nothing about the work.
    #[error(transparent)]
    Model(ModelFault),
}

/// The fixer's model did not answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{kind}: {detail}")]
pub struct ModelFault {
    /// Why.
    pub kind: ModelFaultKind,
    /// The program's own words, which are never posted.
    pub detail: String,
}

/// Why a model did not answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum ModelFaultKind {
    /// A limit that lifts by itself.
    #[strum(to_string = "the fixer's model is at its usage limit")]
    UsageLimit,
    /// The service is down or overloaded.
    #[strum(to_string = "the fixer's model is unavailable")]
    Outage,
    /// A person must log in, or give a key.
    #[strum(to_string = "the fixer is not logged in")]
    NoLogin,
    /// A person must pay.
    #[strum(to_string = "the fixer's account has no credit")]
    NoCredit,
}

impl From<Result<Fix, Stop>> for Attempt {
    fn from(outcome: Result<Fix, Stop>) -> Self {
        Self { outcome: outcome.map_err(FixError::Stopped), cost_usd: None, transcript: None }
    }
}

/// A round that has passed every guard.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Fix {
    /// The new head; `None` if every finding was answered without a commit.
    pub commit: Option<Sha>,
    /// The branch's later head, if it moved during the round and `commit` has taken it in.
    pub took_in: Option<Sha>,
    /// One row for each finding of the brief, with whole commit ids.
    pub ledger: Vec<Disposition>,
    /// The verify command that passed on the commit, if there is one.
    pub verified_with: Option<CommandLine>,
}

/// How a push ended, short of a guard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Push {
    /// The branch on the forge was read back at the commit.
    Done,
    /// This fixer never passed that commit, as when another machine made it.
    NotHere,
}
