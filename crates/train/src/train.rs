//! What a train is given to work with.

use std::time::Duration;

use drover_classify::Role;
use drover_facts::PrFacts;
use drover_forge::Forge;
use drover_gate::Gate;
use drover_respond::Responder;
use drover_shepherd::Shepherd;

use crate::git::BatchGit;
use crate::search::Member;

/// What the caller asks of one run.
#[derive(Clone)]
pub struct TrainOptions<'a> {
    /// For how long to keep stepping. With none, it goes on until it would have to wait.
    pub watch: Duration,
    /// The pause between looks.
    pub interval: Duration,
    /// Whether the caller named these pull requests, which lets an ejected one ride again.
    pub are_named: bool,
    /// Whether to leave those that are in no batch to the caller, rather than to the lane.
    pub leaves_the_rest: bool,
    /// The only heads that may ride, for a caller whose authority is given head by head.
    pub approved: Option<&'a [Member]>,
    /// Says what is wrong with the platform, if that explains a batch's failure.
    pub outage: &'a dyn Fn(&PrFacts) -> Option<String>,
    /// Hears of each step as it is taken.
    pub progress: &'a dyn Fn(&str),
}

impl Default for TrainOptions<'_> {
    fn default() -> Self {
        Self {
            watch: Duration::ZERO,
            interval: Duration::from_mins(1),
            are_named: true,
            leaves_the_rest: false,
            approved: None,
            outage: &|_| None,
            progress: &|_| {},
        }
    }
}

/// Lands the pull requests of one repository in batches.
pub struct Train<'a> {
    /// Lands those that go alone, and has the caller's options for every merge.
    pub(crate) lane: &'a Shepherd<'a>,
    pub(crate) forge: &'a dyn Forge,
    pub(crate) member_gate: Gate<'a>,
    pub(crate) batch_gate: Gate<'a>,
    pub(crate) git: &'a dyn BatchGit,
    pub(crate) responder: &'a Responder<'a>,
    pub(crate) options: TrainOptions<'a>,
}

impl<'a> Train<'a> {
    /// A train that has done nothing yet. It judges and merges as `lane` does.
    pub fn new(
        lane: &'a Shepherd<'a>,
        git: &'a dyn BatchGit,
        responder: &'a Responder<'a>,
        options: TrainOptions<'a>,
    ) -> Self {
        let gate = lane.gate();
        let (member_gate, batch_gate) =
            (gate.varied(|it| it.role = Role::Member), gate.varied(|it| it.role = Role::Batch));
        Self { lane, forge: gate.forge(), member_gate, batch_gate, git, responder, options }
    }

    pub(crate) fn is_dry_run(&self) -> bool {
        self.lane.options().dry_run
    }

    pub(crate) fn say(&self, news: &str) {
        (self.options.progress)(news);
    }
}
