//! The main loop, which every pull request of a run shares.

use std::collections::{BTreeMap, HashSet};
use std::thread;
use std::time::Duration;

use drover_facts::{PrFacts, PrNumber, Time};
use drover_forge::{Forge, ForgeError, Targets};
use drover_shepherd::{Candidate, Turn, plan_lanes};
use drover_watch::{Meter, Poller};

use super::autopilot::{Autopilot, Train};
use super::driver::PrDriver;
use super::jobs::Jobs;
use crate::machine::{Event, Fixers, Look, PrMachine};
use crate::report::LoopReport;

/// How long a run that is ending lets the forge make it wait.
const LAST_PATIENCE: Duration = Duration::from_secs(30);
/// Leases are renewed between ticks, so no pause may be longer.
const LONGEST_PAUSE: Duration = Duration::from_mins(5);
const SOURCE: usize = 0;

type Reads = BTreeMap<PrNumber, Result<PrFacts, ForgeError>>;

impl Autopilot<'_> {
    /// Drives each to a final state, and reports in the order given. It is an error only if the
    /// forge fails before anything is read.
    pub fn run(&self, numbers: &[PrNumber], meter: Meter) -> Result<Vec<LoopReport>, ForgeError> {
        let (forge, clock, options) = (self.gate.forge(), self.gate.clock(), &self.options);
        let started = clock.now();
        let deadline = started + options.timeout;
        // An app's token may not ask whose it is.
        let viewer = match forge.viewer() {
            Err(ForgeError::Forbidden(_)) => None,
            viewer => Some(viewer?),
        };
        let machine =
            |it: &PrNumber| PrMachine::new(*it, options, self.locks.leases.is_some(), started);
        let mut drivers: Vec<_> =
            numbers.iter().map(|it| PrDriver::new(self, machine(it))).collect();
        let jobs = Jobs::new(self.gate, self.fixer);
        let mut fixers = Fixers::default();
        let mut poller = Poller::new(&jobs, meter);
        poller.add(forge, Targets::Named(numbers.to_vec()));

        thread::scope(|scope| {
            loop {
                for (place, event) in jobs.take_results() {
                    if let Event::Fixed(brief, attempt) = &event {
                        fixers.end(attempt, brief.budget_usd, options, clock.now());
                    }
                    drivers[place].step(event);
                }
                let began = clock.now();
                let (mut reads, outage) = look(&mut poller, &drivers, began);
                let is_closing = options.once || options.dry_run || clock.now() >= deadline;
                if let Some(error) = outage.clone().filter(|it| !it.is_transient() || is_closing)
                    && reads.values().all(|read| read.as_ref().is_err_and(ForgeError::is_transient))
                    && drivers
                        .iter()
                        .all(|it| it.machine.reading.is_none() && !it.machine.is_done())
                {
                    return Err(error);
                }

                let pulls = drivers.iter().filter(|it| !it.machine.is_done()).count();
                for (place, driver) in drivers.iter_mut().enumerate() {
                    driver.keep_lock();
                    let read = reads.remove(&driver.machine.number);
                    let look = match read.filter(|_| driver.machine.is_watching()) {
                        Some(Ok(facts)) => driver.judge(facts, viewer.as_ref()),
                        Some(Err(error)) => Look::Failed(error.into()),
                        None => outage.clone().map_or(Look::Unchanged, Look::Outage),
                    };
                    let slot = fixers.slot(options, pulls, clock.now());
                    if let Some(job) = driver.step(Event::Tick(look, slot)) {
                        fixers.begin(job.brief.budget_usd);
                        jobs.start(place, *job, (options.jobs > 0).then_some(scope));
                    }
                }
                match self.train {
                    Some(train) => ride(train, &mut drivers),
                    None => give_turns(&mut drivers, &HashSet::new()),
                }
                release_waiters(&mut drivers);

                let machines = || drivers.iter().map(|driver| &driver.machine);
                machines()
                    .filter(|it| it.is_done())
                    .for_each(|it| poller.forget(SOURCE, it.number));
                if machines().all(PrMachine::is_done) {
                    return Ok(machines().filter_map(PrMachine::report).collect());
                }
                let now = clock.now();
                let looks = machines().filter_map(PrMachine::due_at);
                let soonest = looks.chain((began < deadline).then_some(deadline)).min();
                let pause =
                    soonest.map_or(Duration::MAX, |at| (at - now).to_std().unwrap_or_default());
                let limit = (now + LAST_PATIENCE).max(if options.once { now } else { deadline });
                if !poller.wait(pause.min(options.interval).min(LONGEST_PAUSE), Some(limit)) {
                    drivers.iter_mut().for_each(|driver| drop(driver.step(Event::QuotaSpent)));
                }
            }
        })
    }
}

/// Reads what has changed or is due, and gives the failure that kept it from seeing all.
fn look(
    poller: &mut Poller<'_, dyn Forge + '_>,
    drivers: &[PrDriver<'_>],
    now: Time,
) -> (Reads, Option<ForgeError>) {
    let due = drivers.iter().filter(|it| it.machine.due_at().is_some_and(|at| at <= now));
    due.for_each(|driver| poller.reread(SOURCE, driver.machine.number));
    let mut reads = Reads::new();
    let ticked = poller.tick(&mut |update| drop(reads.insert(update.number, update.facts)));
    (reads, ticked.err().or_else(|| poller.fault().cloned()))
}

/// Offers the train all that are in line, and gives the lanes the rest.
fn ride(train: &Train<'_>, drivers: &mut [PrDriver<'_>]) {
    // A batch that lacked one would be built again a moment later.
    if drivers.iter().any(|driver| driver.machine.is_about_to_line_up()) {
        return;
    }
    // The batch is kept for the next run.
    if drivers.iter().any(|driver| driver.machine.was_left_aboard()) {
        return drivers.iter_mut().for_each(|driver| drop(driver.step(Event::Turn(Turn::Rest))));
    }
    let approved: Vec<_> = drivers.iter().filter_map(|it| it.machine.approved_head()).collect();
    let mut carried = HashSet::new();
    for landing in train(&approved) {
        carried.insert(landing.number);
        let driver = drivers.iter_mut().find(|it| it.machine.number == landing.number);
        driver.and_then(|driver| driver.step(Event::Rode(Box::new(landing))));
    }
    give_turns(drivers, &carried);
}

/// Tells each one what the shepherd's plan has for it, unless a train carries it.
fn give_turns(drivers: &mut [PrDriver<'_>], carried: &HashSet<PrNumber>) {
    let drivers = drivers.iter_mut().filter(|it| !carried.contains(&it.machine.number));
    let drivers: Vec<_> = drivers.collect();
    let candidates = drivers.iter().map(|PrDriver { machine, .. }| Candidate {
        number: machine.number,
        base: machine.reading.as_ref().map_or("", |reading| &reading.facts.base_ref),
        standing: machine.standing(),
    });
    let turns = plan_lanes(&candidates.collect::<Vec<_>>());
    for (driver, turn) in drivers.into_iter().zip(turns) {
        driver.step(Event::Turn(turn));
    }
}

/// None waits for a layer or a dependency that has stopped short in this very run.
fn release_waiters(drivers: &mut [PrDriver<'_>]) {
    let stopped = drivers.iter().filter(|driver| driver.machine.has_stopped_short());
    let stopped: HashSet<_> = stopped.map(|driver| driver.machine.number).collect();
    for driver in drivers {
        if driver.machine.awaited().iter().any(|other| stopped.contains(other)) {
            driver.step(Event::AwaitedStopped);
        }
    }
}
