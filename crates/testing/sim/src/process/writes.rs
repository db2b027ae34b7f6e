//! What the forge is told to do.

use std::time::Duration;

use drover_facts::*;
use drover_forge::*;

use super::steps::{Process, Route};
use super::unmodelled::{Reply, unmodelled};
use crate::event::Event;
use crate::sabotage::Sabotage;
use crate::stage::State;
use crate::world::{
    Author, Departure, Place, Pull, QUEUE_TIME, TRUNK, activity, commit_of, points, sha, thread_of,
    truth,
};

type Written = Result<(), WriteError>;

impl WriteForge for Process {
    fn post_comment(&self, pr: &PrFacts, body: &str) -> Reply<Activity> {
        self.post("comment", pr, Place::Conversation, body)
    }

    fn reply(&self, pr: &PrFacts, thread: &Thread, body: &str) -> Reply<Activity> {
        self.post("reply", pr, Place::Thread(thread_of(&thread.id)), body)
    }

    fn resolve_threads(&self, pr: &PrFacts, ids: &[String]) -> Reply<Vec<Reply<()>>> {
        self.send_to(pr.number.0, "resolve", Route::Api, |state, _| {
            let pull = state.world.pull(pr.number.0).clone();
            for (place, thread) in pull.threads.iter().enumerate() {
                if !thread.is_resolved && ids.iter().any(|id| thread_of(id) == thread.id) {
                    state.oracle.on_resolve(self.runner, &pull, thread.id, state.world.now);
                    state.world.change(pull.number).threads[place].is_resolved = true;
                }
            }
            vec![Ok(()); ids.len()]
        })
    }

    fn unresolve_thread(&self, pr: &PrFacts, thread: &Thread) -> Reply<()> {
        self.send_to(pr.number.0, "unresolve", Route::Api, |state, _| {
            if state.world.sabotage != Some(Sabotage::SwallowUnresolves) {
                let id = thread_of(&thread.id);
                state.oracle.on_reopening(id);
                let threads = state.world.change(pr.number.0).threads.iter_mut();
                threads.filter(|it| it.id == id).for_each(|it| it.is_resolved = false);
            }
        })
    }

    fn set_body(&self, pr: &PrFacts, body: &str) -> Reply<()> {
        self.send_to(pr.number.0, "describe", Route::Api, |state, _| {
            state.oracle.on_description(pr.number.0, body);
            body.clone_into(&mut state.world.change(pr.number.0).body);
        })
    }

    fn edit_comment(&self, comment: &Activity, body: &str) -> Reply<()> {
        let id = thread_of(&comment.id);
        let pull = self.stage.state().world.pulls.iter().find(|it| it.has_entry(id)).cloned();
        let number = pull.ok_or(ForgeError::Rejected("no such comment".into()))?.number;
        self.send_to(number, "edit", Route::Api, |state, _| {
            let now = state.world.now;
            state.oracle.on_record(self.runner, state.world.pull(number));
            for entry in state.world.change(number).entries.iter_mut().filter(|it| it.id == id) {
                (entry.body, entry.edited_at) = (body.to_owned(), Some(now));
            }
        })
    }

    fn merge(&self, pr: &PrFacts, head: &Sha, _: MergeMethod) -> Written {
        if self.stage.state().world.sabotage == Some(Sabotage::DelayMerges) {
            self.sleep(Duration::from_mins(1));
        }
        self.pinned("merge", pr, head, |state, pull| {
            if state.world.sabotage != Some(Sabotage::SwallowMerges) {
                state.oracle.on_merge(self.runner, &state.world, pull);
                match pull.batch {
                    Some(_) => state.world.merge_batch(pull.number),
                    None => state.world.merge(pull.number),
                }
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

    fn dequeue(&self, pr: &PrFacts) -> Written {
        Ok(self.send_to(pr.number.0, "dequeue", Route::Api, |state, _| {
            let (world, number) = (&mut state.world, pr.number.0);
            let is_heard = world.sabotage != Some(Sabotage::SwallowDequeues);
            if let Some(due) = world.pull(number).queued_until.filter(|_| is_heard) {
                let departure = Departure::Withdrawn(due - QUEUE_TIME, world.now);
                let pull = world.change(number);
                pull.departures.push(departure);
                pull.queued_until = None;
            }
        })?)
    }

    fn update_branch(&self, pr: &PrFacts, head: &Sha) -> Written {
        self.pinned("update", pr, head, |state, pull| {
            if pull.behind > 0 {
                state.oracle.on_update(self.runner, &state.world, pull.number);
                let (commit, base) = (state.world.new_id(), state.world.trunk_tip());
                state.world.push(pull.number, commit, Some(base), pull.conclusion());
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

    fn open_pull(&self, pull: &NewPull) -> Reply<PrNumber> {
        let opened =
            self.send("open", Route::Api, |state, _| state.world.open_batch(&pull.branch))?;
        opened.map(PrNumber).ok_or(ForgeError::Rejected("it already exists".into()))
    }

    fn close_pull(&self, number: PrNumber) -> Written {
        Ok(self.send("close", Route::Api, |state, _| state.world.happen(number.0, Event::Close))?)
    }

    fn mark_merged(&self, pr: &PrFacts, commit: &Sha) -> Written {
        Ok(self.send("mark as merged", Route::Api, |state, _| {
            if state.world.pull(pr.number.0).is_open() {
                state.oracle.on_mark(self.runner, &state.world, pr.number.0);
                state.world.mark_merged(pr.number.0, commit_of(commit));
            }
        })?)
    }

    fn cancel_run(&self, run: u64) -> Reply<()> {
        self.send("cancel", Route::Api, |state, _| state.world.cancel(run as u32))
    }

    unmodelled! {
        request_review(&PrFacts, &str) -> Reply<()>;
        open_thread(&PrFacts, &str, &str) -> Reply<Activity>;
        rerun_failed_jobs(u64) -> Reply<()>;
    }
}

impl Process {
    fn post(&self, name: &str, pr: &PrFacts, place: Place, body: &str) -> Reply<Activity> {
        self.send_to(pr.number.0, name, Route::Api, |state, is_acknowledged| {
            let before = state.world.pull(pr.number.0).clone();
            let entry = state.world.write(before.number, Author::Drover, place, body);
            let opening = body.lines().next().unwrap_or_default();
            state.note(format_args!("  post {} in {place:?}: {opening}", entry.id));
            state.oracle.on_post(self.runner, &before, (entry.id, place, body), is_acknowledged);
            if let Some(head) = truth::ejected(body) {
                state.oracle.on_ejection(&state.world, before.number, head);
            } else if points(body).next().is_none() {
                state.oracle.on_record(self.runner, &before);
            }
            activity(&before, &entry)
        })
    }

    /// Makes a write that the forge refuses only for a moved head, a conflict or an ended life,
    /// and a strict trunk for being behind.
    fn pinned(
        &self,
        name: &str,
        pr: &PrFacts,
        head: &Sha,
        write: impl FnOnce(&mut State, &Pull),
    ) -> Written {
        self.send_to(pr.number.0, name, Route::Api, |state, _| {
            let pull = state.world.pull(pr.number.0).clone();
            if !pull.is_open() {
                return Err(WriteError::NotNow("it is not mergeable".into()));
            }
            check_pin(state, &sha(pull.head()), head)?;
            if pull.conflicts {
                return Err(WriteError::Conflict);
            }
            if name == "merge" && state.world.setting.is_strict && pull.behind > 0 {
                return Err(WriteError::Refused("the head is not up to date".into()));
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
