//! One writer for each pull request.

use std::path::PathBuf;
use std::time::Duration;

use drover_facts::{PrFacts, PrNumber, Time};
use drover_store::{Locked, StoreError};

use crate::coordinate::{
    Declaration, Event, EventContext, Events, Intervention, Lease, LeaseError, Leases,
};
use crate::{Guard, Stop};

/// The locks that a loop takes before it writes to a pull request.
#[derive(Clone, Default)]
pub struct PrLocks {
    folders: Vec<PathBuf>,
    coordination: Option<(Leases, Events)>,
}

/// One pull request's locks, and what has been told to the coordinator.
#[derive(Default)]
pub(super) struct PrLock {
    locks: Option<Vec<Locked>>,
    lease: Option<Lease>,
    pub(super) declaration: Option<Declaration>,
    pub(super) emissions: Vec<String>,
}

impl PrLocks {
    /// PrLocks that exclude every process that shares any of these folders.
    pub fn in_folders(folders: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { folders: folders.into_iter().collect(), coordination: None }
    }

    /// Also holds a lease on the forge, and emits events.
    #[must_use]
    pub fn coordinated(self, leases: Leases, events: Events) -> Self {
        Self { coordination: Some((leases, events)), ..self }
    }

    /// Takes the seat, or keeps it. While the lease is young this costs nothing.
    pub(super) fn hold(&self, seat: &mut PrLock, facts: &PrFacts, now: Time) -> Result<(), Stop> {
        let held = self.lock(seat, facts.number).and_then(|()| self.lease(seat, facts, now));
        if let (Err(stop), Some(_)) = (&held, &self.coordination) {
            seat.declaration = Some(Declaration::Unavailable(stop.detail.clone()));
            (seat.locks, seat.lease) = (None, None);
        }
        held
    }

    /// A lease that cannot be given up expires by itself.
    pub(super) fn leave(&self, seat: &mut PrLock) {
        if let (Some((leases, _)), Some(lease)) = (&self.coordination, seat.lease.take()) {
            let _ = leases.release(&lease);
        }
        seat.locks = None;
    }

    pub(super) fn emit(&self, seat: &mut PrLock, facts: &PrFacts, status: &str, event: &Event) {
        let Some((_, events)) = &self.coordination else { return };
        let mut context = EventContext::of(facts);
        context.batch = seat.lease.as_ref().map(Lease::id);
        context.status = Some(status.to_owned());
        let emission = events.emit(event, &context).to_string();
        if !seat.emissions.contains(&emission) {
            seat.emissions.push(emission);
        }
    }

    pub(super) fn undeclared(&self) -> Option<Declaration> {
        let reason = "this run had nothing to write, so it asked for no lease";
        self.coordination.as_ref().map(|_| Declaration::Unavailable(reason.to_owned()))
    }

    fn lock(&self, seat: &mut PrLock, number: PrNumber) -> Result<(), Stop> {
        if seat.locks.is_some() {
            return Ok(());
        }
        let lock =
            |folder: &PathBuf| Locked::acquire(folder.join(number.to_string()), Duration::ZERO);
        let locks = self.folders.iter().map(lock).collect::<Result<_, _>>();
        seat.locks = Some(locks.map_err(|error| match error {
            StoreError::Busy(_) => {
                Stop::new(Guard::AnotherWriter, "another pr-loop here has it; let that one finish")
            }
            error => Stop::new(Guard::NoLock, error.to_string()),
        })?);
        Ok(())
    }

    fn lease(&self, seat: &mut PrLock, facts: &PrFacts, now: Time) -> Result<(), Stop> {
        let Some((leases, _)) = &self.coordination else { return Ok(()) };
        let stop = |error: LeaseError| match error {
            LeaseError::Held { .. } | LeaseError::Lost => {
                Stop::new(Guard::AnotherWriter, error.to_string())
            }
            _ => Stop::new(Guard::NoLock, error.to_string()),
        };
        if let Some(lease) = &mut seat.lease {
            return match lease.is_due(now).then(|| leases.renew(lease, now)) {
                // Until it expires, a lease that could not be renewed is still ours.
                Some(Err(LeaseError::Git(_))) if now < lease.expires_at => Ok(()),
                Some(Err(error)) => Err(stop(error)),
                _ => Ok(()),
            };
        }
        let lease = leases.acquire(facts.number, now).map_err(stop)?;
        let is_takeover = lease.taken_from.is_some();
        (seat.declaration, seat.lease) = (Some((&lease).into()), Some(lease));
        if is_takeover {
            self.emit(
                seat,
                facts,
                "resumed",
                &Event::HumanIntervention { kind: Intervention::Takeover },
            );
        }
        Ok(())
    }
}

impl PrLock {
    pub(super) fn is_held(&self) -> bool {
        self.locks.is_some()
    }
}
