//! Plays a history: a storm, a calm, and the oracle's last word.

use std::io;
use std::path::Path;
use std::sync::{Arc, RwLock};
use std::time::Duration;

use drover_facts::PrState;
use tempfile::TempDir;

use crate::history::{History, Program};
use crate::oracle::{LEASE_TERM, Race, Violation};
use crate::process::run;
use crate::stage::{Stage, State, Weather};
use crate::tally::Tally;
use crate::world::World;

/// How long a move may wait for its moment.
const STEPS_OF_GRACE: u32 = 40;
/// A person comes back this often in the calm. Each return needs a reason.
const CALM_RUNS: u32 = 12;
const RESTART_TIME: Duration = Duration::from_secs(8);
/// After this no reading is stale.
const CALMING_TIME: Duration = Duration::from_mins(1);

/// A child that is starting holds every thread's file locks for a moment, so a history that runs git
/// plays alone.
static SPAWNING: RwLock<()> = RwLock::new(());

/// How a history played out.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The promises that were broken, in order.
    pub violations: Vec<Violation>,
    /// What happened, counted.
    pub tally: Tally,
    /// Every step, if the history was [traced](History::trace).
    pub trace: Vec<String>,
}

impl History {
    /// Plays it. An error is a failure of the scratch folder, or of git.
    pub fn play(&self) -> io::Result<Outcome> {
        self.perform(false)
    }

    /// Plays it, and writes down every step.
    pub fn trace(&self) -> io::Result<Outcome> {
        self.perform(true)
    }

    fn perform(&self, is_traced: bool) -> io::Result<Outcome> {
        let _alone = self.setting.has_clone.then(|| SPAWNING.write());
        let _together = (!self.setting.has_clone).then(|| SPAWNING.read());
        let scratch = scratch()?;
        let stage = Arc::new(Stage::new(self, scratch.path(), is_traced));
        storm(&stage, self.moves.iter().map(|it| it.step).max().unwrap_or(0) + STEPS_OF_GRACE);
        calm(&stage);
        // A kill may have come between a train's last merge and its tidying.
        if self.setting.has_train {
            run(&stage, 0, Program::Train);
        }
        run(&stage, 0, Program::Classify);

        let state = &mut *stage.state();
        state.breakdown.take().map_or(Ok(()), Err)?;
        state.oracle.on_end(&state.world);
        let (batches, pulls): (Vec<_>, Vec<_>) =
            state.world.pulls.iter().partition(|pull| pull.batch.is_some());
        let merged = pulls.iter().filter(|pull| pull.state == PrState::Merged);
        let mut tally = std::mem::take(&mut state.tally);
        (tally.histories, tally.steps) = (1, state.step.into());
        tally.batches = batches.iter().map(|batch| batch.commits.len() as u64).sum();
        tally.merges = merged.count() as u64;
        state.oracle.races.iter().for_each(|race| *tally.races.entry(*race).or_default() += 1);
        let violations = std::mem::take(&mut state.oracle.violations);
        Ok(Outcome { violations, tally, trace: state.trace.take().unwrap_or_default() })
    }
}

/// Restarts the loop or the train whenever it ends or dies, for as long as moves may come.
fn storm(stage: &Arc<Stage>, last_step: u32) {
    loop {
        run_and_tend(stage);
        let mut state = stage.state();
        if state.moves.is_empty() || state.step > last_step || is_over(&state.world) {
            (state.moves, state.weather) = (Vec::new(), Weather::default());
            // A machine that has died keeps its leases until they expire.
            let time = if state.leases.shared.is_empty() { CALMING_TIME } else { LEASE_TERM };
            state.pass(time);
            return state.note(format_args!("the faults stop"));
        }
    }
}

/// With no faults, a run may leave a pull request open only for something that a person must do.
/// One is let off, to report what the storm left, such as a round that another push overtook.
fn calm(stage: &Arc<Stage>) {
    let mut idle_runs = 0;
    for _ in 0..CALM_RUNS {
        if idle_runs > 1 || is_over(&stage.state().world) {
            return;
        }
        let was_broken = stage.state().world.time_to_mend().is_some();
        let is_idle = !run_and_tend(stage);
        // Nobody mends a branch against a red trunk, so that too is waited out.
        if is_idle && was_broken {
            let mut state = stage.state();
            let time = state.world.time_to_mend().unwrap_or_default();
            state.pass(time);
            continue;
        }
        idle_runs += u32::from(is_idle && (idle_runs == 0 || !settle_forgotten_threads(stage)));
    }
}

/// Resolves what the loop has given up on, but only where the round's record has been overwritten.
fn settle_forgotten_threads(stage: &Arc<Stage>) -> bool {
    let State { world, oracle, .. } = &mut *stage.state();
    let numbers = world.numbers();
    let settle = |number: &u32| {
        let pull = Arc::clone(world.pull(*number));
        world.resolve_answered(*number, |thread| oracle.has_lost_its_round(&pull, thread.id))
    };
    let settled = numbers.filter(settle).count();
    oracle.races.extend(vec![Race::RoundForgotten; settled]);
    settled > 0
}

/// Says whether a person had anything to do afterwards.
fn run_and_tend(stage: &Arc<Stage>) -> bool {
    let has_train = stage.state().world.setting.has_train;
    let out_of_rounds = run(stage, 0, if has_train { Program::Train } else { Program::Loop });
    let state = &mut *stage.state();
    state.pass(RESTART_TIME);
    let world = &mut state.world;
    world.numbers().filter(|it| world.tend(*it, out_of_rounds.contains(it))).count() > 0
}

fn is_over(world: &World) -> bool {
    world.numbers().all(|number| !world.pull(number).is_open())
}

/// In memory where that can be had, since every save of a cursor waits for the disk.
fn scratch() -> io::Result<TempDir> {
    let make = |parent: &Path| TempDir::with_prefix_in("drover-sim-", parent);
    make(Path::new("/dev/shm")).or_else(|_| TempDir::with_prefix("drover-sim-"))
}
