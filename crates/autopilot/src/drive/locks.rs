//! One writer for each pull request.

use std::path::PathBuf;
use std::time::Duration;

use drover_facts::{Clock, PrNumber};
use drover_shepherd::{Lease, LeaseError, Leases};
use drover_store::{Locked, StoreError};

use crate::command::UserCommand;
use crate::stop::{Guard, Stop};

/// The locks that a loop takes before it writes to a pull request.
#[derive(Clone, Default)]
pub struct PrLocks {
    /// Every process that shares any of these folders is kept out.
    pub folders: Vec<PathBuf>,
    /// In a coordinated run, the leases on the forge.
    pub leases: Option<Leases>,
    /// In a coordinated run, the command that hears of events.
    pub events: Option<UserCommand>,
}

/// One pull request's locks.
pub(super) struct PrLock {
    _files: Vec<Locked>,
    pub(super) lease: Option<Lease>,
}

impl PrLocks {
    pub(super) fn take(&self, number: PrNumber, clock: &dyn Clock) -> Result<PrLock, Stop> {
        let lock =
            |folder: &PathBuf| Locked::acquire(folder.join(number.to_string()), Duration::ZERO);
        let files = self.folders.iter().map(lock).collect::<Result<_, _>>();
        let files = files.map_err(|error| match error {
            StoreError::Busy(_) => {
                Stop::new(Guard::AnotherWriter, "another pr-loop here has it; let that one finish")
            }
            error => Stop::new(Guard::NoLock, error.to_string()),
        })?;
        let lease = self.leases.as_ref().map(|leases| leases.acquire(number, clock.now()));
        Ok(PrLock { _files: files, lease: lease.transpose()? })
    }

    /// While the lease is young this costs nothing.
    pub(super) fn renew(&self, lock: &mut PrLock, clock: &dyn Clock) -> Result<(), Stop> {
        let Some((leases, lease)) = self.leases.as_ref().zip(lock.lease.as_mut()) else {
            return Ok(());
        };
        let now = clock.now();
        match lease.is_due(now).then(|| leases.renew(lease, now)) {
            // Until it expires, a lease that could not be renewed is still ours.
            Some(Err(LeaseError::Git(_))) if now < lease.expires_at => Ok(()),
            renewed => Ok(renewed.unwrap_or(Ok(()))?),
        }
    }

    /// A lease that cannot be given up expires by itself.
    pub(super) fn release(&self, lock: PrLock) {
        if let Some((leases, lease)) = self.leases.as_ref().zip(lock.lease.as_ref()) {
            _ = leases.release(lease);
        }
    }
}

impl From<LeaseError> for Stop {
    fn from(error: LeaseError) -> Self {
        let is_taken = matches!(error, LeaseError::Held { .. } | LeaseError::Lost);
        Self::new(if is_taken { Guard::AnotherWriter } else { Guard::NoLock }, error.to_string())
    }
}
