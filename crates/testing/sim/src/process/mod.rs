//! One running program, and the one gate through which it reaches the world.
//!
//! A rival runs inside the gate, while the caller stands still. A kill unwinds from it, which
//! releases the caller's locks and does nothing else, as the death of a process would.

mod machine;
mod programs;
mod reads;
mod unmodelled;
mod writes;

use std::fs::{self, File};
use std::panic::resume_unwind;
use std::time::Duration;

use drover_forge::ForgeError;

pub(crate) use self::programs::run;
use crate::oracle::Runner;
use crate::stage::{Stage, State};
use crate::{Act, Promise};

/// Whole seconds, since a forge's times are.
const REQUEST_TIME: Duration = Duration::from_secs(1);
/// Far more than any history needs.
const MAX_STEPS: u32 = 20_000;
/// The folders of the locks that a program waits for. It does not wait for a pull request's lock.
const CURSORS: &str = "cursors";
const LANES: &str = "lanes";

/// The payload of a kill.
struct Killed;

struct Process<'a> {
    stage: &'a Stage<'a>,
    runner: Runner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Api,
    Git,
}

impl Process<'_> {
    /// Takes one step: time passes, and whatever is due happens.
    fn step(&self, name: &str, time: Duration, is_write: bool) {
        let mut state = self.stage.state();
        state.world.pass(time);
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
                    drop(state);
                    run(self.stage, machine, program);
                    state = self.stage.state();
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

    fn ask<T>(&self, name: &str, read: impl FnOnce(&mut State) -> T) -> Result<T, ForgeError> {
        self.step(name, REQUEST_TIME, false);
        let mut state = self.stage.state();
        state.admit(false).map(|()| read(&mut state))
    }

    /// `write` is told whether its reply will arrive.
    fn send<T>(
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
