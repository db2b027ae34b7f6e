//! Takes ready pull requests to merged.
//!
//! [`next_step`] is the whole decision, and is pure: a merge or an enqueue can be built only from
//! classify's proof of readiness, and is pinned to the head in that proof. [`Shepherd`] carries
//! steps out. It keeps no state, so it can be killed and run again: it locks the base's lane, reads
//! again, writes, and reports only what it then reads back.

mod act;
mod branch;
mod coupling;
mod landing;
mod lane;
mod progress;
mod queue;
mod run;
mod stack;
mod step;

use drover_classify::Readiness;
use drover_facts::{Clock, MergeMethod, PrFacts};
use drover_forge::Forge;
use drover_gate::CoupledPaths;

pub use landing::{Landing, Status};
pub use lane::Lanes;
pub use stack::{StackEntry, StackLayout, StackPlace, place_in_stack};
pub use step::{MergeOptions, Regime, Step, next_step};

/// A pull request's readiness, and how its policy says to merge it.
#[derive(Debug, Clone)]
pub struct Judgement {
    /// Whether it may merge.
    pub readiness: Readiness,
    /// The method to use; by default the first of squash, merge and rebase that is allowed.
    pub method: Option<MergeMethod>,
    /// Paths whose pull requests go one at a time.
    pub coupled: CoupledPaths,
    /// A reason of the caller's own not to merge it, although it is ready.
    pub veto: Option<String>,
}

impl From<Readiness> for Judgement {
    fn from(readiness: Readiness) -> Self {
        Self { readiness, method: None, coupled: CoupledPaths::default(), veto: None }
    }
}

/// Judges facts by the policy in them, or says why it cannot. It is asked again before each write.
pub type Judge<'a> = dyn Fn(&PrFacts) -> Result<Judgement, String> + 'a;

/// Lands the pull requests of one repository.
pub struct Shepherd<'a, F: ?Sized> {
    forge: &'a F,
    judge: &'a Judge<'a>,
    clock: &'a dyn Clock,
    lanes: Lanes,
    wishes: MergeOptions,
}

impl<'a, F: Forge + ?Sized> Shepherd<'a, F> {
    /// A shepherd that has done nothing yet.
    pub fn new(
        forge: &'a F,
        judge: &'a Judge<'a>,
        clock: &'a dyn Clock,
        lanes: Lanes,
        wishes: MergeOptions,
    ) -> Self {
        Self { forge, judge, clock, lanes, wishes }
    }
}
