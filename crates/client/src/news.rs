//! The events of long work.

use drover_autopilot::LoopReport;
use drover_facts::PrNumber;
use drover_forge::RepoName;
use drover_shepherd::Landing;

/// One event.
#[derive(Debug, Clone, Copy)]
pub enum News<'a> {
    /// A step has been taken, for one pull request or for a batch.
    Step(Option<PrNumber>, &'a str),
    /// A pull request has been updated or enqueued, and the work goes on.
    Moved(&'a RepoName, &'a Landing),
    /// The last word of a merge or a train on one pull request. Each gets one.
    Settled(&'a RepoName, &'a Landing),
    /// The last word of the loop on one pull request. Each gets one.
    Ended(&'a LoopReport),
}
