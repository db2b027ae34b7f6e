//! The checks of who may write under a lease.

use std::time::Duration;

use drover_facts::Time;

use super::memory::{Oracle, Runner};
use super::verdicts::{Promise, Race};

pub(crate) const LEASE_TERM: Duration = Duration::from_mins(20);
/// The seconds, which are requests, in which a loop that has stood still must notice its loss: one
/// step, with one repeat of a write that timed out.
const TIME_TO_NOTICE: u64 = 16;

impl Oracle {
    /// A lease is taken or renewed until `until`, or else given up.
    pub(crate) fn on_lease(&mut self, runner: Runner, name: &str, until: Option<Time>, now: Time) {
        let name = name.to_owned();
        if let Some(holder) = self.holders.remove(&name).filter(|it| *it != runner.machine)
            && self.claims.get(&(name.clone(), holder)).is_some_and(|until| now < *until)
        {
            let detail = format!("the lease of {name} was taken before it had expired");
            self.object(Promise::OneWriter, detail);
        }
        self.claims.remove(&(name.clone(), runner.machine));
        if let Some(until) = until {
            self.claims.insert((name.clone(), runner.machine), until);
            self.holders.insert(name, runner.machine);
        }
    }

    /// A program goes on, after it has stood still for a rival since `since`.
    pub(crate) fn on_resume(&mut self, runner: Runner, since: Time, now: Time) {
        self.on_disturbance(now);
        let busy = self.spend(runner, 0);
        self.stalls.push((runner, since..=now, busy));
    }

    /// A write that needs the lease of that name.
    pub(crate) fn on_leased_write(&mut self, runner: Runner, name: String) {
        let busy = self.spend(runner, 0);
        if self.holders.get(&name) == Some(&runner.machine) {
            return;
        }
        let expiry = self.claims.get(&(name.clone(), runner.machine));
        let has_just_woken = self.stalls.iter().any(|(sleeper, stall, then)| {
            let has_expired = expiry.is_some_and(|at| stall.contains(at));
            *sleeper == runner && has_expired && busy <= then + TIME_TO_NOTICE
        });
        if has_just_woken {
            self.races.push(Race::WriteAfterLeaseExpired);
        } else {
            self.object(
                Promise::OneWriter,
                format!("a write was made without the lease of {name}"),
            );
        }
    }

    /// Whether a loop could not have the lease, since another machine has it.
    pub(super) fn is_kept_out(&self, runner: Runner, number: u32) -> bool {
        let holder = self.holders.get(&number.to_string());
        runner.is_loop && holder.is_some_and(|machine| *machine != runner.machine)
    }
}
