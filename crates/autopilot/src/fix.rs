//! What the loop asks of whatever makes a round's commits.

use drover_config::CommandLine;
use drover_facts::{PrFacts, PrNumber, Sha};
use drover_review::Disposition;

use crate::brief::Brief;
use crate::stop::Stop;

/// Makes and pushes a round's commits. Different pull requests may be worked on at once.
pub trait Fixer: Sync {
    /// Checks out the head, runs the fixer, applies the guards and verifies. It pushes nothing.
    fn fix(&self, facts: &PrFacts, brief: &Brief) -> Result<Fix, Stop>;

    /// Pushes the commit that an earlier [`fix`](Self::fix) gave, if the branch is still at `from`.
    /// A branch that is already at `commit` is a success.
    fn push(&self, facts: &PrFacts, from: &Sha, commit: &Sha) -> Result<Push, Stop>;

    /// Removes the pull request's worktree. Commits that a guard stopped stay under their ref.
    fn clear(&self, number: PrNumber);
}

/// A round that has passed every guard.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Fix {
    /// The new head; `None` if every finding was answered without a commit.
    pub commit: Option<Sha>,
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
