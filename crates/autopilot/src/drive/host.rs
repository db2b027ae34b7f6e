//! What the loop asks of the program that runs it.

use drover_facts::{PrFacts, PrNumber, Time};
use drover_review::ReviewerStatus;
use drover_worktree::teardown::TeardownReport;

use crate::{CheckFailure, LoopPolicy, Reading};

/// The policy, the logs and the checkout, which the loop does not reach by itself.
pub trait Host: Sync {
    /// The policy for a pull request, or why it cannot be had. It may add look-ups to the facts.
    fn terms(&self, facts: &mut PrFacts) -> Result<LoopPolicy, String>;

    /// What explains each of the named failed checks.
    fn failures(&self, reading: &Reading, names: &[String]) -> Vec<CheckFailure>;

    /// Takes in these reviewers' limits, and gives those that are known from any pull request.
    fn quotas(&self, _reviewers: &[ReviewerStatus]) -> Vec<(String, Time)> {
        Vec::new()
    }

    /// The walkthrough to publish, given the built-in outline.
    fn walkthrough(&self, _facts: &PrFacts, outline: String) -> Result<String, String> {
        Ok(outline)
    }

    /// Cleans up locally after a merge.
    fn tear_down(&self, _facts: &PrFacts) -> Option<TeardownReport> {
        None
    }

    /// Hears of a step that has been taken, such as `pushed 1a2b3c4d`.
    fn progress(&self, _number: PrNumber, _news: &str) {}
}
