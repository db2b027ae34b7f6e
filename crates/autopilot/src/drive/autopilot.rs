//! All that a run reaches the world through.

use drover_facts::{PrFacts, PrNumber, Sha};
use drover_gate::Gate;
use drover_respond::Responder;
use drover_shepherd::{Landing, Shepherd};
use drover_watch::reviewers::Quotas;
use drover_worktree::teardown::TeardownReport;

use super::locks::PrLocks;
use crate::command::UserCommand;
use crate::fix::Fixer;
use crate::options::LoopOptions;
use crate::report::LoopReport;

/// Takes a train as far as it can go with these approved heads, and says where each that it carries
/// stands.
pub type Train<'a> = dyn Fn(&[(PrNumber, Sha)]) -> Vec<Landing> + 'a;

/// Drives pull requests of one repository.
pub struct Autopilot<'a> {
    /// Judges them, and has the forge and the clock.
    pub gate: &'a Gate<'a>,
    /// Merges them.
    pub shepherd: &'a Shepherd<'a>,
    /// Lands them in batches. Those that it leaves go through their lanes.
    pub train: Option<&'a Train<'a>>,
    /// Writes on them.
    pub responder: &'a Responder<'a>,
    /// Fixes them. Without one, the work is handed over.
    pub fixer: Option<&'a dyn Fixer>,
    /// Keeps other writers off them.
    pub locks: PrLocks,
    /// The limits that review bots have announced on any of them.
    pub quotas: Quotas,
    /// Turns the built-in outline into the walkthrough.
    pub walkthrough: Option<UserCommand>,
    /// Must succeed before a merge, or a hand-off as ready.
    pub merge_ledger: Option<UserCommand>,
    /// Cleans up locally after a merge.
    pub tear_down: &'a dyn Fn(&PrFacts) -> Option<TeardownReport>,
    /// Hears of each step that has been taken, such as `pushed 1a2b3c4d`.
    pub progress: &'a dyn Fn(&PrFacts, &str),
    /// Hears of each pull request as soon as the run is over for it.
    pub ended: &'a dyn Fn(&LoopReport),
    /// What the caller asks.
    pub options: LoopOptions,
}
