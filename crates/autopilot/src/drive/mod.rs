//! The driver: one poller, and a pilot for each pull request that carries out its steps.

mod host;
mod jobs;
mod landing;
mod leaving;
mod pilot;
mod rounds;
mod run;
mod seats;

use std::time::Duration;

use drover_facts::{Clock, PrNumber};
use drover_forge::{Forge, ForgeError};
use drover_gate::Gate;
use drover_respond::Responder;
use drover_shepherd::Lanes;
use drover_watch::Meter;

pub use self::host::Host;
pub use self::seats::PrLocks;
use crate::authority::Grants;
use crate::{Fixer, Report};

/// The pause before a second look at something that should settle by itself.
const SETTLING: Duration = Duration::from_secs(5);

/// Drives pull requests of one repository.
pub struct Autopilot<'a> {
    gate: &'a Gate<'a>,
    forge: &'a dyn Forge,
    clock: &'a dyn Clock,
    host: &'a dyn Host,
    responder: Responder<'a>,
    workshop: Option<&'a dyn Fixer>,
    seats: PrLocks,
    lanes: Lanes,
    orders: LoopOptions,
}

/// What the caller asks of one run.
#[derive(Debug, Clone)]
pub struct LoopOptions {
    /// Take the steps that need no waiting, with at most one round each, and end.
    pub once: bool,
    /// Write nothing, and report the first step.
    pub dry_run: bool,
    /// Work on other people's pull requests too.
    pub adopt: bool,
    /// Leave the branch after the merge.
    pub keep_branch: bool,
    /// The pause between two looks.
    pub interval: Duration,
    /// When to stop waiting. A round that has begun is finished.
    pub timeout: Duration,
    /// How many fixers may run at once. Zero runs each on the caller's thread, in a fixed order.
    pub jobs: usize,
    /// Approvals and evidence for the merge.
    pub grants: Grants,
}

impl Default for LoopOptions {
    fn default() -> Self {
        Self {
            once: false,
            dry_run: false,
            adopt: false,
            keep_branch: false,
            interval: Duration::from_mins(1),
            timeout: Duration::from_hours(2),
            jobs: 1,
            grants: Grants::default(),
        }
    }
}

impl<'a> Autopilot<'a> {
    /// An autopilot with no fixer, and no locks against other writers.
    pub fn new(
        gate: &'a Gate<'a>,
        host: &'a dyn Host,
        responder: Responder<'a>,
        orders: LoopOptions,
    ) -> Self {
        let (seats, lanes) = (PrLocks::default(), Lanes::default());
        Self {
            gate,
            forge: gate.forge(),
            clock: gate.clock(),
            host,
            responder,
            workshop: None,
            seats,
            lanes,
            orders,
        }
    }

    /// Gives it a fixer.
    #[must_use]
    pub fn with_workshop(self, workshop: Option<&'a dyn Fixer>) -> Self {
        Self { workshop, ..self }
    }

    /// Keeps other writers off its pull requests, and off a base while it merges.
    #[must_use]
    pub fn with_locks(self, seats: PrLocks, lanes: Lanes) -> Self {
        Self { seats, lanes, ..self }
    }

    /// Drives each to a final state, and reports in the order given. It is an error only if the
    /// forge fails before anything is read.
    pub fn run(&self, numbers: &[PrNumber], meter: Meter) -> Result<Vec<Report>, ForgeError> {
        run::to_the_end(self, numbers, meter)
    }

    fn settling(&self) -> Duration {
        SETTLING.min(self.orders.interval)
    }
}
