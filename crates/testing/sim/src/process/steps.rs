//! One running program, and the one gate through which it reaches the world.
//!
//! A rival runs inside the gate, while the caller stands still. A kill unwinds from it, which
//! releases the caller's locks and does nothing else, as the death of a process would.

use std::fs::{self, File};
use std::panic::resume_unwind;
use std::sync::Arc;
use std::time::Duration;

use drover_facts::PrState;
use drover_forge::ForgeError;

use crate::history::{Act, Program};
use crate::oracle::{Promise, Runner};
use crate::stage::{Stage, State};
use crate::world::TRUNK;

/// Whole seconds, since a forge's times are.
const REQUEST_TIME: Duration = Duration::from_secs(1);
/// Far more than any history needs.
const MAX_STEPS: u32 = 20_000;
/// The folders of the locks that a program waits for. It does not wait for a pull request's lock.
pub(super) const CURSORS: &str = "cursors";
pub(super) const LANES: &str = "lanes";

/// The payload of a kill.
pub(super) struct Killed;

#[derive(Clone)]
pub(super) struct Process {
    pub(super) stage: Arc<Stage>,
    pub(super) runner: Runner,
    /// Runs a rival on the machine of that number.
    pub(super) rival: fn(&Arc<Stage>, u8, Program),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    Api,
    Git,
}

impl Process {
    /// Takes one step: time passes, and whatever is due happens.
    pub(super) fn step(&self, name: &str, time: Duration, is_write: bool) {
        let mut state = self.stage.state();
        state.pass(time);
        state.oracle.spend(self.runner, time.as_secs());
        state.step += 1;
        while let Some(act) = state.take_move(is_write, |act| self.may_come(act)) {
            match act {
                Act::Event(number, event) => {
                    state.tally.events += 1;
                    state.world.happen(number, event);
                }
                Act::Fault(fault) => state.begin(fault),
                Act::Rival(machine, program) => {
                    let is_local = machine == self.runner.machine;
                    state.strike(if is_local {
                        "rival, same machine"
                    } else {
                        "rival, other machine"
                    });
                    let since = state.world.now;
                    drop(state);
                    (self.rival)(&self.stage, machine, program);
                    state = self.stage.state();
                    let now = state.world.now;
                    state.oracle.on_resume(self.runner, since, now);
                }
            }
        }
        state.has_just_written = false;
        let Runner { serial, machine, .. } = self.runner;
        state.note(format_args!("run {serial} on machine {machine}: {name}"));
        if state.step > MAX_STEPS {
            state.oracle.object(Promise::EverythingEnds, format!("run {serial} does not end"));
        } else if std::mem::take(&mut state.weather.kills) {
            state.strike("kill");
        } else {
            return;
        }
        drop(state);
        resume_unwind(Box::new(Killed));
    }

    pub(super) fn ask<T>(
        &self,
        name: &str,
        read: impl FnOnce(&mut State) -> T,
    ) -> Result<T, ForgeError> {
        self.ask_by(name, Route::Api, read)
    }

    pub(super) fn ask_by<T>(
        &self,
        name: &str,
        route: Route,
        read: impl FnOnce(&mut State) -> T,
    ) -> Result<T, ForgeError> {
        self.step(name, REQUEST_TIME, false);
        let mut state = self.stage.state();
        state.admit(route == Route::Git).map(|()| read(&mut state))
    }

    /// A write to one pull request, which needs a lease under `--coordinate`, as does a train's merge.
    pub(super) fn send_to<T>(
        &self,
        number: u32,
        name: &str,
        route: Route,
        write: impl FnOnce(&mut State, bool) -> T,
    ) -> Result<T, ForgeError> {
        self.send(name, route, |state, is_acknowledged| {
            let version = state.world.pull(number).version;
            let reply = write(state, is_acknowledged);
            let pull = state.world.pull(number);
            let is_coordinated = self.runner.is_loop && state.world.setting.is_coordinated;
            let lease = match self.runner.is_train {
                true => (pull.state == PrState::Merged).then(|| format!("bases/{TRUNK}")),
                false => is_coordinated.then(|| number.to_string()),
            };
            if let Some(lease) = lease.filter(|_| pull.version != version) {
                state.oracle.on_leased_write(self.runner, lease);
            }
            reply
        })
    }

    /// `write` is told whether its reply will arrive.
    pub(super) fn send<T>(
        &self,
        name: &str,
        route: Route,
        write: impl FnOnce(&mut State, bool) -> T,
    ) -> Result<T, ForgeError> {
        self.step(name, REQUEST_TIME, true);
        let mut state = self.stage.state();
        state.admit(route == Route::Git)?;
        let is_killed = std::mem::take(&mut state.weather.kills_after_write);
        let is_lost = !is_killed && std::mem::take(&mut state.weather.loses_reply);
        let reply = write(&mut state, !is_killed && !is_lost);
        state.has_just_written = true;
        if is_killed {
            state.strike("kill after a write");
            drop(state);
            resume_unwind(Box::new(Killed));
        }
        if is_lost {
            state.strike("lost reply");
            return Err(ForgeError::Interrupted("the connection dropped".into()));
        }
        Ok(reply)
    }

    /// A rival that could wait for a lock is put off until it is free, since the holder cannot move.
    fn may_come(&self, act: Act) -> bool {
        let Act::Rival(machine, _) = act else { return true };
        let folders = [CURSORS, LANES].map(|name| self.stage.folder(machine, name));
        let mut files = folders.iter().flat_map(fs::read_dir).flatten().flatten();
        files.all(|file| File::open(file.path()).is_ok_and(|file| file.try_lock().is_ok()))
    }
}
