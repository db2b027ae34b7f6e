//! What the forge is told to do.

use std::time::Duration;

use drover_facts::*;
use drover_forge::*;

use super::unmodelled::{Reply, unmodelled};
use super::{Process, Route};
use crate::Sabotage;
use crate::stage::State;
use crate::world::{Author, Place, Pull, TRUNK, activity, points, sha, thread_of};

const QUEUE_TIME: Duration = Duration::from_secs(70);

type Written = Result<(), WriteError>;

impl WriteForge for Process<'_> {
    fn post_comment(&self, pr: &PrFacts, body: &str) -> Reply<Activity> {
        self.post("comment", pr, Place::Conversation, body)
    }

    fn reply(&self, pr: &PrFacts, thread: &Thread, body: &str) -> Reply<Activity> {
        self.post("reply", pr, Place::Thread(thread_of(&thread.id)), body)
    }

    fn resolve_threads(&self, _: &PrFacts, ids: &[String]) -> Reply<Vec<Reply<()>>> {
        self.send("resolve", Route::Api, |state, _| {
            for pull in state.world.pulls.clone() {
                for (place, thread) in pull.threads.iter().enumerate() {
                    if !thread.is_resolved && ids.iter().any(|id| thread_of(id) == thread.id) {
                        state.oracle.on_resolve(self.runner, &pull, thread.id);
                        state.world.change(pull.number).threads[place].is_resolved = true;
                    }
                }
            }
            vec![Ok(()); ids.len()]
        })
    }

    fn set_body(&self, pr: &PrFacts, body: &str) -> Reply<()> {
        self.send("describe", Route::Api, |state, _| {
            state.oracle.on_description(pr.number.0, body);
            body.clone_into(&mut state.world.change(pr.number.0).body);
        })
    }

    fn edit_comment(&self, comment: &Activity, body: &str) -> Reply<()> {
        self.send("edit", Route::Api, |state, _| {
            let now = state.world.now;
            for pull in state.world.pulls.clone() {
                let mut entries = pull.entries.iter();
                if let Some(place) = entries.position(|entry| entry.id.to_string() == comment.id) {
                    state.oracle.on_record(self.runner, pull.number);
                    let entry = &mut state.world.change(pull.number).entries[place];
                    (entry.body, entry.edited_at) = (body.to_owned(), Some(now));
                }
            }
        })
    }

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

    unmodelled! {
        open_pull(&NewPull) -> Reply<PrNumber>;
        request_review(&PrFacts, &str) -> Reply<()>;
        dequeue(&PrFacts) -> Result<(), WriteError>;
        open_thread(&PrFacts, &str, &str) -> Reply<Activity>;
        unresolve_thread(&PrFacts, &Thread) -> Reply<()>;
        cancel_run(u64) -> Reply<()>;
        close_pull(PrNumber) -> Result<(), WriteError>;
        mark_merged(&PrFacts, &Sha) -> Result<(), WriteError>;
        rerun_failed_jobs(u64) -> Reply<()>;
    }
}

impl Process<'_> {
    fn post(&self, name: &str, pr: &PrFacts, place: Place, body: &str) -> Reply<Activity> {
        self.send(name, Route::Api, |state, is_acknowledged| {
            let before = state.world.pull(pr.number.0).clone();
            let entry = state.world.write(before.number, Author::Drover, place, body);
            let opening = body.lines().next().unwrap_or_default();
            state.note(format_args!("  post {} in {place:?}: {opening}", entry.id));
            state.oracle.on_post(self.runner, &before, (entry.id, place, body), is_acknowledged);
            if points(body).next().is_none() {
                state.oracle.on_record(self.runner, before.number);
            }
            activity(&before, &entry)
        })
    }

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
