//! The steps of a round: fix, push and answer.

use std::sync::Arc;
use std::time::Duration;

use drover_facts::counted;
use drover_respond::RespondError;

use super::messages::{Effect, Job};
use super::state::{Place, PrMachine};
use crate::brief::Brief;
use crate::coordinate::Notice;
use crate::fix::{Attempt, FixError, Push};
use crate::reading::Reading;
use crate::round::{Round, Stage};
use crate::step::Task;
use crate::stop::{Guard, Stop};

impl PrMachine<'_> {
    pub(super) fn may_begin_round(&self) -> bool {
        self.now < self.deadline && !(self.options.once && self.has_fixed)
    }

    pub(super) fn begin_round(&mut self, reading: &Arc<Reading>, task: Task) {
        self.say(format!("round {}: {task}", self.record.rounds().len() + 1));
        self.effects.push(Effect::Fix(self.job(reading, task)));
        (self.place, self.has_fixed, self.has_retried) = (Place::Fixing, true, false);
    }

    pub(super) fn job(&self, reading: &Arc<Reading>, task: Task) -> Box<Job> {
        let round = self.record.rounds().len() + 1;
        let mut brief = Brief::new(&reading.facts, task.kind, round, task.findings, Vec::new());
        if let Some(Round { stage: Stage::Stopped(guard), .. }) = self.record.counted().last() {
            brief.last_stop = Some(*guard);
        }
        brief.is_own = reading.permissions.is_author;
        brief.policy = reading.review_policy().clone();
        Box::new(Job { reading: Arc::clone(reading), brief })
    }

    pub(super) fn on_fixed(&mut self, reading: &Reading, brief: &Brief, attempt: Attempt) {
        let outcome = attempt.outcome.map_err(|error| match error {
            FixError::Stopped(stop) => stop,
            FixError::Model(fault) => Stop::new(Guard::FixerFailed, fault.to_string()),
        });
        let round = Round::new(brief, reading.failing(), &outcome);
        match outcome {
            Ok(fix) => {
                let is_fixed =
                    |key| round.rows.iter().any(|row| row.dedup_key == key && row.is_fixed());
                let fixed = brief.findings.iter().filter(|it| is_fixed(it.dedup_key.as_str()));
                fixed.filter_map(Notice::of_finding).for_each(|notice| self.emit(notice, "fixed"));
                self.summary.note_fix(&fix);
                self.record.add(round);
                self.look_after(Duration::ZERO);
            }
            Err(stop) => {
                // These stop a round before the fixer is called, or through no fault of its work.
                if !matches!(stop.guard, Guard::UntrustedHead | Guard::GitFailed) {
                    self.record.add(round);
                }
                self.stop(reading, stop);
            }
        }
    }

    pub(super) fn on_pushed(&mut self, reading: &Reading, push: Result<Push, Stop>) {
        match push {
            Ok(Push::Done) => {
                let commit = self.record.unfinished().and_then(|round| round.commit.as_ref());
                self.go_on(commit.map(|commit| format!("pushed {}", commit.short())));
            }
            Ok(Push::NotHere) => {
                self.record.end_round(Stage::Lost);
                self.go_on(None);
            }
            Err(stop) if stop.guard == Guard::GitFailed => self.pause(reading, stop),
            Err(stop) => self.stop(reading, stop),
        }
    }

    pub(super) fn answer(&mut self, reading: &Reading) {
        let Some(round) = self.record.unfinished() else { return };
        let (commit, rows) = (round.commit.clone(), round.answers(&reading.findings));
        self.act(Effect::Answer { comment: self.comment(reading, None), commit, rows });
    }

    pub(super) fn on_answered(&mut self, reading: &Reading, answered: Result<usize, Stop>) {
        match answered {
            Ok(count) => {
                self.record.end_round(Stage::Done);
                self.go_on((count > 0).then(|| format!("answered {}", counted(count, "finding"))));
            }
            Err(stop) => self.stop(reading, stop),
        }
    }

    /// Tries again after a passing failure. A lasting one ends the run, and the next one resumes.
    /// It gets one more try first, since a forge that is slow to show a write seems to have lost it.
    pub(super) fn on_write_error(&mut self, reading: &Reading, error: &RespondError) {
        if error.is_transient() || !std::mem::replace(&mut self.has_retried, true) {
            return self.settle(Some(&error.to_string()));
        }
        self.pause(reading, Stop::new(Guard::Unanswered, error.to_string()));
    }

    /// Looks again at once after a write, unless the same step keeps coming up.
    pub(super) fn go_on(&mut self, news: Option<String>) {
        if self.repeats() > 0 {
            return self.settle(None);
        }
        self.effects.extend(news.map(Effect::Say));
        self.look_after(Duration::ZERO);
    }
}
