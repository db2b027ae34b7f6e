//! The steps of a round: fix, push and answer.

use std::sync::Arc;
use std::time::Duration;

use drover_facts::counted;
use drover_respond::RespondError;

use super::fixers::{Slot, passes};
use super::messages::{Effect, Job};
use super::state::{Place, PrMachine};
use crate::brief::Brief;
use crate::coordinate::Notice;
use crate::fix::{Attempt, FixError, ModelFault, Push};
use crate::reading::Reading;
use crate::report::Ending;
use crate::round::{Round, Stage};
use crate::step::Task;
use crate::stop::{Guard, Stop};

impl PrMachine<'_> {
    /// Whether a round is worth waiting for.
    pub(super) fn awaits(&self, slot: &Slot) -> bool {
        match slot {
            Slot::Free { .. } => false,
            Slot::Busy => self.may_begin_round(),
            Slot::Paused(fault) => passes(fault) && !self.is_closing(),
        }
    }

    fn may_begin_round(&self) -> bool {
        self.now < self.deadline && !(self.options.once && self.has_fixed)
    }

    pub(super) fn try_round(&mut self, reading: &Arc<Reading>, task: Task, slot: &Slot) {
        let (spent, rounds) = match slot {
            Slot::Paused(fault) => return self.end_without_model(reading, fault),
            Slot::Free { committed_usd, rounds } if self.may_begin_round() => {
                (*committed_usd, *rounds)
            }
            _ => return self.act(Effect::Brief(self.job(reading, task))),
        };
        let budget = self.options.budget_usd.or(reading.settings.rounds.budget).map(f64::from);
        if let Some(budget) = budget.filter(|budget| spent >= *budget) {
            let detail = format!(
                "this run has spent or set aside ${spent:.2}, and its budget is ${budget:.2}"
            );
            return self.pause(reading, Stop::new(Guard::BudgetSpent, detail));
        }
        self.effects.push(Effect::Say(format!("round {}: {task}", self.record.rounds().len() + 1)));
        let mut job = self.job(reading, task);
        job.brief.budget_usd = budget.map(|budget| (budget - spent) / rounds as f64);
        self.effects.push(Effect::Fix(job));
        (self.place, self.has_fixed, self.has_retried) = (Place::Fixing(self.now), true, false);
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
        let used_share = brief.budget_usd.filter(|share| attempt.cost_usd >= Some(*share));
        let outcome = match attempt.outcome {
            Ok(fix) => Ok(fix),
            Err(FixError::Stopped(stop))
                if stop.guard == Guard::FixerFailed && used_share.is_some() =>
            {
                let detail = format!("the round used up its share of the budget: {}", stop.detail);
                Err(Stop { guard: Guard::BudgetSpent, detail, ..stop })
            }
            Err(FixError::Stopped(stop)) => Err(stop),
            Err(FixError::Model(fault)) if passes(&fault) && !self.is_closing() => {
                self.effects.push(Effect::Say(format!("{}, so every fixer pauses", fault.kind)));
                return self.look_after(Duration::ZERO);
            }
            Err(FixError::Model(fault)) => return self.end_without_model(reading, &fault),
        };
        reading.warnings(brief.trusted_author).into_iter().for_each(|it| self.summary.note(it));
        let mut round = Round::new(brief, reading, &outcome);
        if let Place::Fixing(since) = self.place {
            round.seconds = (self.now - since).num_seconds().try_into().ok();
        }
        round.cost_usd = attempt.cost_usd;
        if brief.budget_usd.is_some() && round.cost_usd.is_none() {
            self.summary
                .note("the fixer did not say what it cost, so the budget cannot count it".into());
        }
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
                // A fixer that has read the logs and finds nothing to change suggests a flaky job.
                let is_idle = stop.guard == Guard::EmptyCommit && stop.kept.is_none();
                match is_idle && self.has_lock && self.record.may_rerun(reading) {
                    true => self.rerun(reading, Some(stop)),
                    false => self.stop(reading, stop),
                }
            }
        }
    }

    fn end_without_model(&mut self, reading: &Reading, fault: &ModelFault) {
        self.summary.model_fault = Some(fault.kind.to_string());
        self.summary.note(fault.to_string());
        self.end(reading, Ending::without_model(&reading.readiness, fault.kind));
    }

    /// The record goes first, so that no kill buys a head a second re-run.
    pub(super) fn rerun(&mut self, reading: &Reading, otherwise: Option<Stop>) {
        self.record.begin_rerun(reading, self.now);
        self.effects.push(Effect::Rerun { comment: self.comment(reading, None) });
        self.place = Place::Rerunning(otherwise);
    }

    pub(super) fn on_reran(&mut self, reading: &Reading, has_started: bool) {
        if has_started {
            self.summary.note("its failed jobs were started again, once".to_owned());
            self.effects.push(Effect::Say("started its failed jobs again".to_owned()));
        } else {
            self.record.abandon_rerun();
            if let Place::Rerunning(Some(stop)) = self.place.clone() {
                return self.stop(reading, stop);
            }
        }
        self.look_after(Duration::ZERO);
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
        if matches!(self.place, Place::Rerunning(_)) {
            self.record.abandon_rerun();
        }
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
