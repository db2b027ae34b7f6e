//! Waiting, and the end of a run: the comment, the lock and the report.

use std::fmt::Display;

use drover_classify::{Code, Readiness};
use drover_facts::{PrFacts, build};

use super::messages::Effect;
use super::state::{Place, PrMachine, QUICK_LOOKS};
use crate::coordinate::Notice;
use crate::reading::Reading;
use crate::report::{self, Ending, LoopReport, LoopSummary};
use crate::stop::{Guard, Stop};

impl PrMachine<'_> {
    /// The report, once it is done.
    pub fn report(&self) -> Option<LoopReport> {
        let Place::Done(ending) = &self.place else { return None };
        Some(ending.clone().report(self.whole_summary()))
    }

    /// Looks again soon, and in time gives way to plain waiting.
    pub(super) fn settle(&mut self, cause: Option<&str>) {
        if self.repeats() < QUICK_LOOKS {
            return self.look_after(self.options.settling());
        }
        self.look_after(self.options.interval);
        self.wait(cause);
    }

    pub(super) fn wait(&mut self, cause: Option<&str>) {
        let Some(reading) = self.reading.clone() else { return };
        // What ends these waits happens elsewhere, and no probe of this pull request shows it.
        if reading.readiness.has(Code::DependsOn) || reading.readiness.has(Code::BaseRed) {
            self.look_after(self.options.interval);
        }
        if self.is_closing() {
            self.summary.notes.extend(cause.map(str::to_owned));
            self.end(&reading, Ending::waiting(&reading.readiness));
        }
    }

    pub(super) fn stop(&mut self, reading: &Reading, stop: Stop) {
        if self.has_lock {
            self.record.stop(stop.guard, reading.facts.head_sha.as_ref());
        }
        self.pause(reading, stop);
    }

    /// Ends with the round unfinished, so that the next run completes it and does not redo it.
    pub(super) fn pause(&mut self, reading: &Reading, stop: Stop) {
        let ending = Ending::stopped(&reading.readiness, &stop);
        if matches!(stop.guard, Guard::RoundLimit | Guard::NoProgress | Guard::Oscillation) {
            let (from_route, to_route, evidence) = ("fixer", "maintainer", stop.to_string());
            self.emit(Notice::EscalationRequested { from_route, to_route, evidence }, "stopped");
        }
        self.summary.stop = Some(stop);
        self.end(reading, ending);
    }

    pub(super) fn end_dry_run(&mut self, reading: &Reading, action: &str) {
        self.summary.note(format!("dry run: it would {action}"));
        self.end(reading, Ending::judged(&reading.readiness));
    }

    /// Ends without a reading to go by. The forge's failure is not written to the forge.
    pub(super) fn give_up(&mut self, cause: &dyn Display, is_transient: bool) {
        let unread = build!(PrFacts { number: self.number });
        let facts = self.reading.as_ref().map_or(&unread, |reading| &reading.facts);
        self.leave(Ending::judged(&Readiness::unreadable(facts, &cause.to_string(), is_transient)));
    }

    /// Writes the report's comment, and leaves.
    pub(super) fn end(&mut self, reading: &Reading, ending: Ending) {
        if let Some(reason) = ending.help_reason() {
            self.emit(Notice::HelpRequested { reason }, &ending.readiness.state.to_string());
        }
        if self.has_lock && reading.facts.activity.known().is_some() {
            self.effects.push(Effect::Save(self.comment(reading, Some(&ending))));
        }
        if !self.is_ours() {
            let note = "somebody else opened it, so nothing was written; --adopt takes it on";
            self.summary.note(note.to_owned());
        }
        self.leave(ending);
    }

    pub(super) fn leave(&mut self, ending: Ending) {
        if std::mem::take(&mut self.has_lock) {
            self.effects.extend(self.summary.merge.is_none().then_some(Effect::ClearWorktree));
            self.effects.push(Effect::Unlock);
        }
        self.place = Place::Done(Box::new(ending));
    }

    pub(super) fn emit(&mut self, notice: Notice, status: &str) {
        if self.has_lock && self.summary.coordination.is_some() {
            self.effects.push(Effect::Emit(notice, status.to_owned()));
        }
    }

    /// The text of the loop's one comment, with the record in it.
    pub(super) fn comment(&self, reading: &Reading, ending: Option<&Ending>) -> String {
        report::comment(reading, ending, &self.whole_summary(), &self.record)
    }

    fn whole_summary(&self) -> LoopSummary {
        self.summary.clone().with_history(&self.record, self.reading.as_deref())
    }
}
