//! The refs in which leases are kept.

use std::sync::Arc;

use drover_facts::Time;
use drover_forge::ForgeError;
use drover_shepherd::{LeaseError, LeaseName, LeaseStore, Leases};
use serde_json::Value;

use super::steps::{Process, Route};
use crate::oracle::LEASE_TERM;
use crate::sabotage::Sabotage;
use crate::stage::State;

impl Process {
    pub(super) fn leases(&self) -> Leases {
        let holder = format!("machine {}", self.runner.machine);
        Leases::in_store(Arc::new(self.clone()), &holder, LEASE_TERM)
    }

    fn lease(&self, state: &State, name: &LeaseName) -> Option<(String, String)> {
        let (version, machine, text) = state.leases.shared.get(&name.to_string())?;
        let hides = state.world.sabotage == Some(Sabotage::HideLeases);
        (!hides || *machine == self.runner.machine).then(|| (version.to_string(), text.clone()))
    }
}

impl LeaseStore for Process {
    fn read(&self, name: &LeaseName) -> Result<Option<(String, String)>, LeaseError> {
        self.ask_by("read the lease", Route::Git, |state| self.lease(state, name)).map_err(failed)
    }

    fn swap(
        &self,
        name: &LeaseName,
        version: Option<&str>,
        text: Option<&str>,
    ) -> Result<(), LeaseError> {
        let swap = |state: &mut State, _| {
            if self.lease(state, name).map(|it| it.0).as_deref() != version {
                return Err(LeaseError::Git("stale info".into()));
            }
            let (name, id) = (name.to_string(), state.world.new_id());
            state.oracle.on_lease(self.runner, &name, text.and_then(expiry), state.world.now);
            state.leases.shared.remove(&name);
            let lease = text.map(|text| (name, (id, self.runner.machine, text.to_owned())));
            state.leases.shared.extend(lease);
            Ok(())
        };
        self.send("swap the lease", Route::Git, swap).map_err(failed)?
    }

    fn recall(&self, name: &LeaseName) -> Option<String> {
        self.stage.state().leases.own.get(&(self.runner.machine, name.to_string())).cloned()
    }

    fn remember(&self, name: &LeaseName, text: Option<&str>) -> Result<(), LeaseError> {
        let (own, key) =
            (&mut self.stage.state().leases.own, (self.runner.machine, name.to_string()));
        own.remove(&key);
        own.extend(text.map(|text| (key, text.to_owned())));
        Ok(())
    }
}

fn expiry(text: &str) -> Option<Time> {
    serde_json::from_str::<Value>(text).ok()?["expires_at"].as_str()?.parse().ok()
}

fn failed(error: ForgeError) -> LeaseError {
    LeaseError::Git(error.to_string())
}
