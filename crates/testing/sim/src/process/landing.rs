//! The forge's merges, its queue and its branches.

use std::time::Duration;

use drover_facts::{MergeMethod, PrFacts, PrNumber, Sha};
use drover_forge::{Branch, MergedPull, QueueRemoval, ReadLanding, WriteError, WriteLanding};

use super::forge::{Reply, unmodelled};
use super::{Process, Route};
use crate::Sabotage;
use crate::stage::State;
use crate::world::{Departure, Pull, TRUNK, sha};

const QUEUE_TIME: Duration = Duration::from_secs(70);

type Written = Result<(), WriteError>;

impl ReadLanding for Process<'_> {
    fn default_branch(&self) -> Reply<String> {
        self.ask("default branch", |_| TRUNK.to_owned())
    }

    fn branch(&self, name: &str) -> Reply<Option<Branch>> {
        self.ask("branch", |state| {
            state
                .world
                .on_branch(name)?
                .branch
                .map(|tip| Branch { tip: sha(tip), ..Default::default() })
        })
    }

    fn has_native_stacks(&self) -> Reply<bool> {
        unmodelled()
    }

    fn changed_paths(&self, _: PrNumber) -> Reply<Vec<String>> {
        unmodelled()
    }

    fn merged_pulls(&self, _: Option<&str>, _: &Sha) -> Reply<Vec<MergedPull>> {
        unmodelled()
    }

    fn queue_removals(&self, pr: &PrFacts) -> Reply<Vec<QueueRemoval>> {
        self.ask("removals", |state| {
            let pull = state.world.pull(pr.number.0);
            state.oracle.show_departures(self.runner, pull);
            let reasons = pull.departures.iter().map(|departure| match departure {
                Departure::Ejected => "failed_checks",
                Departure::Dequeued => "manual",
            });
            reasons
                .map(|it| QueueRemoval { reason: Some(it.into()), ..Default::default() })
                .collect()
        })
    }
}

impl WriteLanding for Process<'_> {
    fn merge(&self, pr: &PrFacts, head: &Sha, _: MergeMethod) -> Written {
        self.pinned("merge", pr, head, |state, pull| {
            if state.world.sabotage != Some(Sabotage::SwallowMerges) {
                state.oracle.on_landing(self.runner, pull, state.world.setting);
                state.world.merge(pull.number);
            }
        })
    }

    fn enqueue(&self, pr: &PrFacts, head: &Sha) -> Written {
        self.pinned("enqueue", pr, head, |state, pull| {
            if pull.queued_until.is_none() {
                state.oracle.on_landing(self.runner, pull, state.world.setting);
                state.world.change(pull.number).queued_until = Some(state.world.now + QUEUE_TIME);
            }
        })
    }

    fn update_branch(&self, pr: &PrFacts, head: &Sha) -> Written {
        self.pinned("update", pr, head, |state, pull| {
            if pull.behind > 0 {
                let commit = state.world.new_id();
                state.world.push(pull.number, commit, pull.conclusion()).behind = 0;
            }
        })
    }

    fn retarget(&self, number: PrNumber, base: &str) -> Written {
        self.send("retarget", Route::Api, |state, _| match state.world.pull(number.0) {
            pull if base != TRUNK || !pull.is_open() => Err(WriteError::Refused("no".into())),
            pull if pull.parent.is_none() => Ok(()),
            _ => {
                state.world.retarget(number.0);
                Ok(())
            }
        })?
    }

    fn delete_branch(&self, name: &str, tip: &Sha) -> Written {
        self.send("delete branch", Route::Api, |state, _| {
            let Some(pull) = state.world.on_branch(name).cloned() else { return Ok(()) };
            let Some(live) = pull.branch else { return Ok(()) };
            check_pin(state, &sha(live), tip)?;
            state.oracle.on_branch_deletion(&state.world, &pull);
            state.world.change(pull.number).branch = None;
            Ok(())
        })?
    }
}

impl Process<'_> {
    /// Makes a write that the forge refuses only for a moved head, a conflict or an ended life.
    fn pinned(
        &self,
        name: &str,
        pr: &PrFacts,
        head: &Sha,
        write: impl FnOnce(&mut State, &Pull),
    ) -> Written {
        self.send(name, Route::Api, |state, _| {
            let pull = state.world.pull(pr.number.0).clone();
            if !pull.is_open() {
                return Err(WriteError::NotNow("it is not mergeable".into()));
            }
            check_pin(state, &sha(pull.head()), head)?;
            if pull.conflicts {
                return Err(WriteError::Conflict);
            }
            write(state, &pull);
            Ok(())
        })?
    }
}

fn check_pin(state: &State, live: &Sha, pin: &Sha) -> Written {
    let holds = live == pin || state.world.sabotage == Some(Sabotage::IgnorePins);
    if holds { Ok(()) } else { Err(WriteError::HeadMoved) }
}
