//! Carries out one machine's effects, and tells it what came of each. It decides nothing.

use std::collections::VecDeque;
use std::sync::Arc;

use drover_facts::{Actor, PrFacts, Sha};
use drover_forge::ForgeError;
use drover_gate::Authority;
use drover_respond::RespondError;
use drover_review::{Disposition, Retrigger, inert};
use serde_json::json;

use super::autopilot::Autopilot;
use super::jobs::{complete, red_checks};
use super::locks::PrLock;
use crate::authority::{Evidence, Section, inline_sections, walkthrough};
use crate::command::UserCommand;
use crate::fix::Push;
use crate::machine::{Effect, Event, Job, Look, PrMachine};
use crate::reading::{Permissions, Reading};
use crate::record_line::TOPIC;
use crate::stop::{Guard, Stop};

pub(super) struct PrDriver<'a> {
    autopilot: &'a Autopilot<'a>,
    pub(super) machine: PrMachine<'a>,
    lock: Option<PrLock>,
    has_reported: bool,
}

impl<'a> PrDriver<'a> {
    pub(super) fn new(autopilot: &'a Autopilot<'a>, machine: PrMachine<'a>) -> Self {
        Self { autopilot, machine, lock: None, has_reported: false }
    }

    /// Runs the machine until it rests. A round is too long to wait for, so it is given back.
    pub(super) fn step(&mut self, event: Event) -> Option<Box<Job>> {
        let round = self.run(event);
        if self.machine.is_done() && !std::mem::replace(&mut self.has_reported, true) {
            self.machine.report().inspect(self.autopilot.ended);
        }
        round
    }

    fn run(&mut self, event: Event) -> Option<Box<Job>> {
        let clock = self.autopilot.gate.clock();
        let (mut effects, mut round) = (VecDeque::from(self.machine.on(event, clock.now())), None);
        while let Some(effect) = effects.pop_front() {
            let reading = self.machine.reading.clone()?;
            let outcome = self.carry_out(effect, &reading, &mut round);
            if let Some(event) = outcome.unwrap_or_else(|error| Some(Event::WriteFailed(error))) {
                effects.extend(self.machine.on(event, clock.now()));
            }
        }
        round
    }

    pub(super) fn keep_lock(&mut self) {
        let Autopilot { locks, gate, .. } = self.autopilot;
        if let Some(Err(stop)) = self.lock.as_mut().map(|lock| locks.renew(lock, gate.clock())) {
            self.lock = None;
            self.step(Event::NotLocked(stop));
        }
    }

    /// A cursor that cannot be used is reported by the first write that needs it.
    pub(super) fn judge(&self, facts: PrFacts, viewer: Option<&Actor>) -> Look {
        let Autopilot { gate, responder, fixer, quotas, options, .. } = self.autopilot;
        responder.remember(&facts);
        if self.lock.is_some() && responder.is_stale(&facts).unwrap_or(false) {
            return Look::Stale;
        }
        let judgement = match gate.judge(facts) {
            Ok(judgement) => judgement,
            Err(error) => return Look::Failed(error),
        };
        let (author, reviewers) = (&judgement.facts.author, &judgement.readiness.reviewers);
        // A limit that is forgotten costs one request that the bot refuses.
        if !options.dry_run && !reviewers.is_empty() {
            _ = quotas.note(reviewers, judgement.at);
        }
        let quota = |name: &String| Some((name.clone(), quotas.until(name).ok()??));
        let permissions = Permissions {
            is_author: viewer.zip(author.as_ref()).is_some_and(|(us, author)| us.is_same(author)),
            has_fixer: fixer.is_some(),
            is_actions_token: viewer.is_some_and(Actor::is_ci_job),
            quotas: reviewers.iter().filter_map(|reviewer| quota(&reviewer.name)).collect(),
        };
        Look::Read(Box::new(Reading::new(judgement, permissions)))
    }

    fn carry_out(
        &mut self,
        effect: Effect,
        reading: &Reading,
        round: &mut Option<Box<Job>>,
    ) -> Result<Option<Event>, RespondError> {
        let Autopilot { gate, responder, fixer, locks, .. } = self.autopilot;
        let facts = &reading.facts;
        let mut event = None;
        let mut tell = |outcome| event = Some(outcome);
        match effect {
            Effect::Lock => tell(match locks.take(facts.number, gate.clock()) {
                Ok(lock) => Event::Locked(self.lock.insert(lock).lease.clone()),
                Err(stop) => Event::NotLocked(stop),
            }),
            Effect::Unlock => self.lock.take().into_iter().for_each(|lock| locks.release(lock)),
            Effect::Brief(job) => tell(Event::Briefed(complete(gate, &job))),
            Effect::Fix(job) => *round = Some(job),
            Effect::Push { comment, from, commit } => {
                self.save(facts, &comment)?;
                tell(Event::Pushed(
                    fixer.map_or(Ok(Push::NotHere), |it| it.push(facts, &from, &commit)),
                ));
            }
            Effect::Answer { comment, commit, rows } => {
                tell(Event::Answered(self.answer(reading, &comment, commit, &rows)?));
            }
            Effect::Ask(name, occasion) => {
                let (policy, quota) =
                    (reading.review_policy(), reading.permissions.quota_of(&name));
                if let Some(status) = reading.readiness.reviewers.iter().find(|it| it.name == name)
                {
                    let done =
                        responder.retrigger(facts, policy, status, occasion, quota, false)?;
                    tell(Event::Wrote(match done {
                        Retrigger::Ask { .. } => Some(format!("asked {name} to review")),
                        Retrigger::Drop { .. } => Some(format!("going on without {name}")),
                        Retrigger::Leave { .. } => None,
                    }));
                }
            }
            Effect::Rerun { comment } => {
                self.save(facts, &comment)?;
                let mut red = red_checks(gate, reading);
                red.rerun(gate, false);
                tell(Event::Reran(red.reruns.iter().any(|rerun| !rerun.was_refused())));
            }
            Effect::Fold(threads) => {
                gate.forge().resolve_threads(facts, &threads)?;
                tell(Event::Wrote(None));
            }
            Effect::Trigger(topic, text) => {
                responder.upsert_note(facts, &topic, &text)?;
                tell(Event::Wrote(Some("asked for the hosted CI".to_owned())));
            }
            Effect::Gather(updates) => {
                let gather = |updates: Vec<_>| Evidence::gather(gate.forge(), facts, &updates);
                let mut evidence = updates.map(gather).unwrap_or_default();
                if self.autopilot.options.authority_under(&reading.settings) == Authority::Auto {
                    evidence.add_workflow_rules(gate.forge(), facts);
                }
                let ask = |ledger: &UserCommand| {
                    let line = format!("{}\n", json!(reading.readiness));
                    ledger.run(&line, &variables(facts)).err()
                };
                evidence.ledger_refusal =
                    self.autopilot.merge_ledger.as_ref().and_then(ask).map(Arc::new);
                tell(Event::Gathered(evidence));
            }
            Effect::Explain(topic, evidence) => tell(self.explain(facts, &topic, &evidence)?),
            Effect::Land(approved) => {
                let landing = self.autopilot.shepherd.land(&approved);
                landing.facts.iter().for_each(|facts| responder.remember(facts));
                tell(Event::Landed(Box::new(landing)));
            }
            Effect::ClearWorktree => fixer.iter().for_each(|fixer| fixer.clear(facts.number)),
            Effect::TearDown => tell(Event::TornDown((self.autopilot.tear_down)(facts))),
            Effect::Emit(notice, status) => {
                let lease = self.lock.as_ref().and_then(|lock| lock.lease.as_ref());
                tell(Event::Emitted(notice.emit(locks.events.as_ref(), facts, lease, &status)));
            }
            Effect::Say(news) => (self.autopilot.progress)(facts, &news),
            Effect::Save(comment) => self.save(facts, &comment)?,
        }
        Ok(event)
    }

    fn save(&self, facts: &PrFacts, comment: &str) -> Result<(), RespondError> {
        self.autopilot.responder.upsert_note(facts, TOPIC, comment).map(drop)
    }

    fn answer(
        &self,
        reading: &Reading,
        comment: &str,
        commit: Option<Sha>,
        rows: &[Disposition],
    ) -> Result<Result<usize, Stop>, RespondError> {
        let (Autopilot { gate, responder, .. }, facts) = (self.autopilot, &reading.facts);
        if let Some(commit) = commit.filter(|it| Some(it) != facts.head_sha.as_ref())
            && gate.forge().pull_commits(facts)?.iter().all(|it| it.sha != commit)
        {
            let cure = "run again to start from their head";
            let detail = format!("somebody pushed before {} could be; {cure}", commit.short());
            return Ok(Err(Stop::new(Guard::AnotherWriter, detail)));
        }
        if rows.is_empty() {
            return Ok(Ok(0));
        }
        self.save(facts, comment)?;
        let resolving = reading.settings.rounds.resolve_threads;
        let receipt = responder.answer(facts, reading.review_policy(), rows, resolving, false)?;
        if let Some(failure) = receipt.failures.iter().min_by_key(|failure| failure.is_transient) {
            let cause = format!("{}: {}", failure.write, failure.reason);
            return Err(match failure.is_transient {
                true => ForgeError::Interrupted(cause).into(),
                false => ForgeError::Rejected(cause).into(),
            });
        }
        Ok(receipt.gate_failures.first().map_or(Ok(rows.len()), |row| {
            Err(Stop::new(Guard::Unanswered, format!("`{}`: {}", row.dedup_key, row.reason)))
        }))
    }

    fn explain(
        &self,
        facts: &PrFacts,
        topic: &str,
        evidence: &Evidence,
    ) -> Result<Event, RespondError> {
        let outline = walkthrough(facts, evidence);
        let written =
            self.autopilot.walkthrough.as_ref().map(|it| it.write(&outline, &variables(facts)));
        let text = match written.unwrap_or(Ok(outline)) {
            Ok(text) => inert(&text),
            Err(error) => return Ok(Event::Explained(Err(error))),
        };
        // The comment goes last, so that it shows the walkthrough to be whole.
        let responder = self.autopilot.responder;
        for (place, Section { anchor, text }) in inline_sections(evidence).iter().enumerate() {
            responder.open_note_thread(facts, &format!("{topic}-{place}"), &anchor.path, text)?;
        }
        responder.upsert_note(facts, topic, &text)?;
        Ok(Event::Explained(Ok(())))
    }
}

fn variables(facts: &PrFacts) -> [(&'static str, String); 2] {
    let head = facts.head_sha.clone().unwrap_or_default();
    [("DROVER_PR", facts.number.to_string()), ("DROVER_HEAD", head.to_string())]
}
