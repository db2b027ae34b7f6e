//! The main loop, which every pull request of a run shares.

use std::thread;
use std::time::Duration;

use drover_facts::{Actor, PrNumber, Time};
use drover_forge::{Forge, ForgeError, Targets};
use drover_watch::{Meter, Poller};

use super::jobs::Jobs;
use super::pilot::{Pilot, Wish};
use super::rounds::Finished;
use super::{Autopilot, landing};
use crate::Report;

/// How long a run that is ending lets the forge make it wait.
const LAST_PATIENCE: Duration = Duration::from_secs(30);
/// Leases are renewed between ticks, so no pause may be longer.
const LONGEST_PAUSE: Duration = Duration::from_mins(5);
const SOURCE: usize = 0;

pub(super) fn to_the_end(
    autopilot: &Autopilot<'_>,
    numbers: &[PrNumber],
    meter: Meter,
) -> Result<Vec<Report>, ForgeError> {
    let Autopilot { forge, clock, orders, .. } = autopilot;
    let deadline = clock.now() + orders.timeout;
    let viewer = viewer(*forge)?;
    let mut pilots: Vec<_> =
        numbers.iter().map(|number| Pilot::new(autopilot, *number, &viewer, deadline)).collect();
    let jobs = Jobs::<Finished>::new(*clock);
    let mut poller = Poller::new(&jobs, meter);
    poller.add(*forge, Targets::Named(numbers.to_vec()));

    thread::scope(|scope| {
        loop {
            for finished in jobs.take_results() {
                let pilot = pilots.iter_mut().find(|it| it.number == finished.number());
                pilot.into_iter().for_each(|pilot| pilot.take_round(&finished));
            }
            let began = clock.now();
            let outage = look(&mut poller, &mut pilots, began);
            if let Some(error) = &outage
                && pilots.iter().all(Pilot::is_unread)
                && (!error.is_transient() || pilots.iter().all(Pilot::is_closing))
            {
                return Err(error.clone());
            }

            let mut landers = Vec::new();
            for (place, pilot) in pilots.iter_mut().enumerate() {
                match pilot.fly(outage.as_ref(), jobs.running() < orders.jobs.max(1)) {
                    Some(Wish::Land) => landers.push(place),
                    Some(Wish::Fix(job)) => {
                        jobs.start();
                        let work = || jobs.finish(job.run(autopilot));
                        if orders.jobs == 0 { work() } else { drop(scope.spawn(work)) }
                    }
                    None => {}
                }
            }
            landing::land(autopilot, &mut pilots, &landers);

            for pilot in pilots.iter().filter(|pilot| pilot.is_done()) {
                poller.forget(SOURCE, pilot.number);
            }
            if pilots.iter().all(Pilot::is_done) {
                return Ok(());
            }
            let now = clock.now();
            let looks = pilots.iter().filter_map(|pilot| pilot.looks_at);
            let soonest = looks.chain((began < deadline).then_some(deadline)).min();
            let pause = soonest.map_or(Duration::MAX, |at| (at - now).to_std().unwrap_or_default());
            let limit = (now + LAST_PATIENCE).max(if orders.once { now } else { deadline });
            if !poller.wait(pause.min(orders.interval).min(LONGEST_PAUSE), Some(limit)) {
                let cause = "the quota is spent, or kept for others; run it again later";
                pilots.iter_mut().for_each(|pilot| pilot.give_up(cause, true));
            }
        }
    })?;
    Ok(pilots.into_iter().filter_map(Pilot::into_report).collect())
}

/// `None` for a token that may not ask whose it is, as an app's may not.
fn viewer(forge: &dyn Forge) -> Result<Option<Actor>, ForgeError> {
    match forge.viewer() {
        Err(ForgeError::Forbidden(_)) => Ok(None),
        viewer => viewer.map(Some),
    }
}

/// Reads what has changed or is asked for, and gives the failure that kept it from seeing all.
fn look(
    poller: &mut Poller<'_, dyn Forge + '_>,
    pilots: &mut [Pilot<'_>],
    now: Time,
) -> Option<ForgeError> {
    for pilot in pilots.iter_mut() {
        if pilot.begin_tick(now) {
            poller.reread(SOURCE, pilot.number);
        }
    }
    let ticked = poller.tick(&mut |update| {
        if let Some(pilot) = pilots.iter_mut().find(|pilot| pilot.number == update.number) {
            pilot.see(update.facts);
        }
    });
    ticked.err().or_else(|| poller.fault().cloned())
}
