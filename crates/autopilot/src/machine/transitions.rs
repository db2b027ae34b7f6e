//! From an event to the next place.

use std::sync::Arc;
use std::time::Duration;

use drover_facts::Time;
use drover_forge::ForgeError;
use drover_gate::GateError;
use drover_shepherd::Difference;

use super::fixers::Slot;
use super::messages::{Effect, Event, Look};
use super::state::{Place, PrMachine, QUICK_LOOKS, Streak};
use crate::coordinate::{Declaration, Notice};
use crate::reading::Reading;
use crate::record::Record;
use crate::report::Ending;
use crate::step::{LoopStep, next_step};

impl PrMachine<'_> {
    /// Takes in one event, and gives what must be done about it, in order.
    pub fn on(&mut self, event: Event, now: Time) -> Vec<Effect> {
        self.now = now;
        match (event, self.reading.clone()) {
            (Event::Emitted(emission), _) => self.summary.note_event(&emission),
            (Event::WriteFailed(error), _) if self.is_done() => {
                self.summary.note(format!("the report's comment was not written: {error}"));
            }
            _ if self.is_done() => {}
            (Event::Tick(look, slot), _) if self.is_watching() => self.on_tick(look, &slot),
            (Event::QuotaSpent, _) if self.is_watching() => {
                self.give_up(&"the quota is spent, or kept for others; run it again later", true);
            }
            (event, Some(reading)) => self.on_outcome(event, &reading),
            (_, None) => {}
        }
        std::mem::take(&mut self.effects)
    }

    fn on_outcome(&mut self, event: Event, reading: &Arc<Reading>) {
        match event {
            Event::Locked(lease) => {
                self.has_lock = true;
                self.summary.coordination = lease.as_ref().map(Declaration::from);
                if lease.is_some_and(|lease| lease.taken_from.is_some()) {
                    self.emit(Notice::TAKEOVER, "resumed");
                }
                // Whoever had the lock may have written since this reading.
                self.look_after(Duration::ZERO);
            }
            Event::NotLocked(stop) => {
                self.has_lock = false;
                if let Some(declaration) = &mut self.summary.coordination {
                    *declaration = Declaration::Unavailable(stop.detail.clone());
                }
                if self.is_watching() {
                    self.stop(reading, stop);
                }
            }
            Event::Briefed(brief) => {
                self.summary.brief = Some(*brief);
                self.end(reading, Ending::with_work(&reading.readiness));
            }
            Event::Fixed(brief, attempt) => self.on_fixed(reading, &brief, attempt),
            Event::Pushed(push) => self.on_pushed(reading, push),
            Event::Answered(answered) => self.on_answered(reading, answered),
            Event::Wrote(news) => self.go_on(news),
            Event::Reran(has_started) => self.on_reran(reading, has_started),
            Event::Gathered(evidence) => self.authorise(reading, evidence),
            Event::Explained(Ok(())) => self.settle(None),
            Event::Explained(Err(error)) => {
                self.give_up(&format_args!("--walkthrough: {error}; mend it"), false);
            }
            Event::WriteFailed(error) => self.on_write_error(reading, &error),
            Event::Turn(turn) => self.on_turn(turn),
            Event::Rode(landing) => self.on_rode(reading, *landing),
            Event::Landed(landing) => self.on_landed(reading, *landing),
            Event::TornDown(teardown) => self.end_merged(reading, teardown),
            Event::AwaitedStopped => self.end(reading, Ending::waiting(&reading.readiness)),
            Event::Tick(..) | Event::QuotaSpent | Event::Emitted(_) => {}
        }
    }

    fn on_tick(&mut self, look: Look, slot: &Slot) {
        let can_wait = !self.is_closing();
        match look {
            Look::Read(reading) => self.on_read(reading.into(), slot),
            Look::Unchanged => {
                if let Some(reading) = self.reading.clone().filter(|_| self.due_at().is_none()) {
                    self.decide(&reading, false, slot);
                }
            }
            Look::Stale => self.look_after(self.options.settling()),
            Look::Failed(GateError::Forge(error @ ForgeError::NoPullRequest(..))) => {
                self.leave(Ending::no_pull_request(self.number, &error.to_string()));
            }
            Look::Failed(error) if error.is_transient() && can_wait => {
                self.look_after(self.options.interval);
            }
            Look::Failed(error) => self.give_up(&error, error.is_transient()),
            // The poller's own backoff sets the pace.
            Look::Outage(error) if error.is_transient() && can_wait => {
                if self.due_at().is_some() || matches!(self.place, Place::InLine(_)) {
                    self.look_after(self.options.interval);
                }
            }
            Look::Outage(error) => self.give_up(&error, error.is_transient()),
        }
    }

    fn on_read(&mut self, reading: Arc<Reading>, slot: &Slot) {
        let facts = &reading.facts;
        match Record::of(facts) {
            Ok(record) => self.record.keep_later(record),
            Err(error) => return self.give_up(&error, false),
        }
        if let (Some(head), Some(_)) = (&facts.head_sha, facts.activity.known()) {
            self.record.see_head(head, self.now);
            self.record.decide(head, self.options.grants.word_on(head));
        }
        self.summary.authority = self.options.authority_under(&reading.settings);
        self.reading = Some(Arc::clone(&reading));
        match self.is_ours() && !self.options.dry_run && !self.has_lock {
            true => self.act(Effect::Lock),
            false => self.decide(&reading, true, slot),
        }
    }

    /// Nothing is written on the word of a reading from an earlier tick.
    fn decide(&mut self, reading: &Arc<Reading>, is_fresh: bool, slot: &Slot) {
        let step = next_step(reading, &self.record, self.options, self.now);
        let head = &reading.facts.head_sha;
        let keeps_turn = step == LoopStep::Land
            && matches!(&self.place, Place::InLine(approved) if Difference::between(approved, reading).is_none());
        let awaits_slot = matches!(step, LoopStep::Fix(_)) && self.awaits(slot);
        if !(is_fresh
            || keeps_turn
            || awaits_slot
            || matches!(step, LoopStep::Wait | LoopStep::Settle))
        {
            return self.look_after(Duration::ZERO);
        }
        self.streak = Some(match self.streak.take() {
            Some(streak) if streak.step == step && streak.head == *head => {
                Streak { repeats: streak.repeats + 1, ..streak }
            }
            _ => Streak { step: step.clone(), head: head.clone(), since: self.now, repeats: 0 },
        });
        if keeps_turn {
            return;
        }
        (self.place, self.is_aboard) = (Place::Resting, false);
        if let Some(action) = step.action().filter(|_| self.options.dry_run) {
            return self.end_dry_run(reading, &action);
        }
        match step {
            LoopStep::Fix(_) if awaits_slot => {}
            LoopStep::Fix(task) => self.try_round(reading, task, slot),
            LoopStep::HandOver(task) => self.act(Effect::Brief(self.job(reading, task))),
            LoopStep::Rerun => self.rerun(reading, None),
            LoopStep::Trigger(topic, text) => self.act(Effect::Trigger(topic, text)),
            LoopStep::Dequeue | LoopStep::Update => {
                self.approved_diff.clear();
                self.act(Effect::Land(Arc::clone(reading)));
            }
            LoopStep::Push { from, commit } => {
                self.act(Effect::Push { comment: self.comment(reading, None), from, commit });
            }
            LoopStep::Resolve(rows) if self.repeats() < QUICK_LOOKS => {
                self.act(Effect::Answer {
                    comment: self.comment(reading, None),
                    commit: None,
                    rows,
                });
            }
            LoopStep::Fold(threads) if self.repeats() < QUICK_LOOKS => {
                self.act(Effect::Fold(threads))
            }
            LoopStep::Answer => self.answer(reading),
            LoopStep::Ask(name, occasion) => self.act(Effect::Ask(name, occasion)),
            LoopStep::Land => self.try_merge(reading),
            LoopStep::CloseOut if self.has_lock => self.act(Effect::Land(Arc::clone(reading))),
            LoopStep::CloseOut => self.end_merged(reading, None),
            LoopStep::Settle => self.settle(None),
            LoopStep::Wait => self.wait(None),
            LoopStep::HandOff | LoopStep::Resolve(_) | LoopStep::Fold(_) => {
                self.end(reading, Ending::handed_off(&reading.readiness))
            }
            LoopStep::Stop(stop) => self.stop(reading, stop),
        }
    }
}
