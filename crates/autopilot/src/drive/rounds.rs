//! The steps of a round: fix, push, answer and ask again.

use std::sync::Arc;

use drover_facts::{PrNumber, Sha};
use drover_forge::ForgeError;
use drover_respond::RespondError;
use drover_review::{Occasion, Retrigger};

use super::Autopilot;
use super::pilot::{Phase, Pilot, Wish};
use crate::coordinate::{Event, Severity};
use crate::report::Ending;
use crate::wording::counted;
use crate::{Brief, Fix, Guard, Push, Reading, Round, Stage, Step, Stop, Task};

/// A call of the fixer that is yet to be made.
pub(super) struct Job {
    reading: Arc<Reading>,
    task: Task,
    round: usize,
    last_stop: Option<Guard>,
    /// Whether the caller opened the pull request.
    is_own: bool,
}

/// A call of the fixer that has ended.
pub(super) struct Finished {
    brief: Brief,
    failing: Vec<String>,
    result: Result<Fix, Stop>,
}

impl Job {
    pub(super) fn run(self, autopilot: &Autopilot<'_>) -> Finished {
        let brief = self.brief(autopilot);
        let result = match autopilot.workshop {
            Some(workshop) => {
                workshop.fix(&self.reading.facts, &brief).outcome.map_err(|error| match error {
                    crate::FixError::Stopped(stop) => stop,
                    fault => Stop::new(Guard::FixerFailed, fault.to_string()),
                })
            }
            None => Err(Stop::new(Guard::FixerFailed, "there is no fixer; pass --fixer")),
        };
        Finished { brief, failing: self.task.failing, result }
    }

    fn brief(&self, autopilot: &Autopilot<'_>) -> Brief {
        let Task { kind, findings, failing } = &self.task;
        let failures = autopilot.host.failures(&self.reading, failing);
        let brief = Brief::new(&self.reading.facts, *kind, self.round, findings.clone(), failures);
        let trusted_author = self.is_own || self.trusts_author(autopilot);
        let policy = self.reading.terms.gate.review.clone();
        Brief { trusted_author, policy, is_own: self.is_own, last_stop: self.last_stop, ..brief }
    }

    /// A reading may leave out the author's tie to the repository.
    fn trusts_author(&self, autopilot: &Autopilot<'_>) -> bool {
        let mut facts = self.reading.facts.clone();
        if facts.author_association.is_none()
            && let Ok(extras) = autopilot.forge.review_extras(&facts)
        {
            extras.add_to(&mut facts);
        }
        self.reading.terms.gate.review.trusts_author(&facts)
    }
}

impl Finished {
    pub(super) fn number(&self) -> PrNumber {
        self.brief.number
    }
}

impl Pilot<'_> {
    pub(super) fn begin_round(&mut self, reading: &Arc<Reading>, task: Task) -> Wish {
        let action = Step::Fix(task.clone()).action().unwrap_or_default();
        let job = self.job(reading, task);
        self.autopilot.host.progress(self.number, &format!("round {}: {action}", job.round));
        (self.phase, self.has_fixed, self.has_retried) = (Phase::Fixing, true, false);
        Wish::Fix(Box::new(job))
    }

    pub(super) fn hand_over(&mut self, reading: &Arc<Reading>, task: Task) {
        self.account.brief = Some(self.job(reading, task).brief(self.autopilot));
        self.end(Ending::judged(&reading.readiness).with_work());
    }

    fn job(&self, reading: &Arc<Reading>, task: Task) -> Job {
        let (round, is_own) = (self.record.rounds().len() + 1, self.is_author_of(&reading.facts));
        let last_stop = match self.record.counted().last().map(|round| round.stage) {
            Some(Stage::Stopped(guard)) => Some(guard),
            _ => None,
        };
        Job { reading: Arc::clone(reading), task, round, last_stop, is_own }
    }

    pub(super) fn take_round(&mut self, Finished { brief, failing, result }: &Finished) {
        self.phase = Phase::Watching;
        // These stop a round before the fixer is called, or through no fault of its work.
        let is_counted =
            |stop: &Stop| !matches!(stop.guard, Guard::UntrustedHead | Guard::GitFailed);
        if result.as_ref().err().is_none_or(is_counted) {
            self.record.add(Round::new(brief, failing.clone(), result));
        }
        match result {
            Ok(fix) => {
                self.account.note_fix(fix);
                self.announce_grave_findings(brief);
                self.look_after(std::time::Duration::ZERO);
            }
            Err(stop) => _ = self.stop(stop.clone()),
        }
    }

    fn announce_grave_findings(&mut self, brief: &Brief) {
        let (Some(reading), Some(round)) = (&self.reading, self.record.unfinished()) else {
            return;
        };
        for finding in &brief.findings {
            let is_fixed =
                round.rows.iter().any(|it| it.dedup_key == finding.dedup_key && it.is_fixed());
            let severity = match finding.severity_rank {
                4 if is_fixed => Severity::P0,
                3 if is_fixed => Severity::P1,
                _ => continue,
            };
            let (category, message) = ("review-finding".to_owned(), finding.dedup_key.clone());
            let event = Event::Error { severity, category, message };
            self.autopilot.seats.emit(&mut self.seat, &reading.facts, "fixed", &event);
        }
    }

    /// The record goes first, so that whoever resumes after the push knows what to answer.
    pub(super) fn push(&mut self, reading: &Reading, from: &Sha, commit: &Sha) {
        if let Err(error) = self.save(reading, None) {
            return self.suffer(&error);
        }
        let workshop = self.autopilot.workshop;
        match workshop.map_or(Ok(Push::NotHere), |it| it.push(&reading.facts, from, commit)) {
            Ok(Push::Done) => self.go_on(Some(format!("pushed {}", commit.short()))),
            Ok(Push::NotHere) => {
                self.record.end_round(Stage::Lost);
                self.go_on(None);
            }
            Err(stop) if stop.guard == Guard::GitFailed => _ = self.pause(stop),
            Err(stop) => _ = self.stop(stop),
        }
    }

    pub(super) fn answer(&mut self, reading: &Reading) {
        let Some(round) = self.record.unfinished().cloned() else { return };
        match self.post_answers(reading, &round) {
            Ok(Ok(news)) => {
                self.record.end_round(Stage::Done);
                self.go_on(news);
            }
            Ok(Err(stop)) => _ = self.stop(stop),
            Err(error) => self.suffer(&error),
        }
    }

    fn post_answers(
        &self,
        reading: &Reading,
        round: &Round,
    ) -> Result<Result<Option<String>, Stop>, RespondError> {
        let Reading { facts, terms, findings, .. } = reading;
        if let Some(commit) =
            round.commit.as_ref().filter(|it| Some(*it) != facts.head_sha.as_ref())
            && self.autopilot.forge.pull_commits(facts)?.iter().all(|it| it.sha != *commit)
        {
            let detail = format!(
                "somebody pushed before {} could be; run again to start from their head",
                commit.short()
            );
            return Ok(Err(Stop::new(Guard::AnotherWriter, detail)));
        }
        let rows = round.answers(findings);
        if rows.is_empty() {
            return Ok(Ok(None));
        }
        self.save(reading, None)?;
        let responder = &self.autopilot.responder;
        let receipt = responder.answer(facts, &terms.gate.review, &rows, terms.resolving, false)?;
        if let Some(failure) = receipt.failures.iter().min_by_key(|failure| failure.is_transient) {
            let cause = format!("{}: {}", failure.write, failure.reason);
            return Err(match failure.is_transient {
                true => ForgeError::Interrupted(cause).into(),
                false => ForgeError::Rejected(cause).into(),
            });
        }
        Ok(match receipt.gate_failures.first() {
            Some(row) => {
                Err(Stop::new(Guard::Unanswered, format!("`{}`: {}", row.dedup_key, row.reason)))
            }
            None => Ok(Some(format!("answered {}", counted(rows.len(), "finding")))),
        })
    }

    pub(super) fn ask(&mut self, reading: &Reading, name: &str, occasion: Occasion) {
        let Reading { facts, terms, readiness, .. } = reading;
        let Some(reviewer) = readiness.reviewers.iter().find(|it| it.name == name) else { return };
        let (responder, quota) = (&self.autopilot.responder, self.powers.quota_of(name));
        match responder.retrigger(facts, &terms.gate.review, reviewer, occasion, quota, false) {
            Ok(Retrigger::Ask { .. }) => self.go_on(Some(format!("asked {name} to review"))),
            Ok(Retrigger::Drop { .. }) => self.go_on(Some(format!("going on without {name}"))),
            Ok(Retrigger::Leave { .. }) => self.go_on(None),
            Err(error) => self.suffer(&error),
        }
    }

    /// Tries again after a passing failure. A lasting one ends the run, and the next one resumes.
    /// It gets one more try first, since a forge that is slow to show a write seems to have lost it.
    pub(super) fn suffer(&mut self, error: &RespondError) {
        if error.is_transient() || !std::mem::replace(&mut self.has_retried, true) {
            return self.settle(Some(&error.to_string()));
        }
        self.pause(Stop::new(Guard::Unanswered, error.to_string()));
    }
}
