//! The end of a pilot's run: the comment, the locks and the report.

use drover_classify::{FinalState, Readiness};
use drover_facts::{PrFacts, build};

use super::pilot::{Phase, Pilot, Wish};
use crate::coordinate::{Event, HelpReason};
use crate::report::Ending;
use crate::{LoopSummary, Reading, Report, Stop};

impl Pilot<'_> {
    pub(super) fn stop(&mut self, stop: Stop) -> Option<Wish> {
        let head = self.reading.as_ref().and_then(|reading| reading.facts.head_sha.as_ref());
        if self.seat.is_held() {
            self.record.stop(stop.guard, head);
        }
        self.pause(stop)
    }

    /// Ends with the round unfinished, so that the next run completes it and does not redo it.
    pub(super) fn pause(&mut self, stop: Stop) -> Option<Wish> {
        let ending = Ending::stopped(self.number, &stop);
        self.account.stop = Some(stop);
        self.end(ending)
    }

    /// Ends without a reading to go by. The forge's failure is not written to the forge.
    pub(super) fn give_up(&mut self, cause: &str, is_transient: bool) {
        if matches!(self.phase, Phase::Watching) {
            let unread = build!(PrFacts { number: self.number });
            let facts = self.reading.as_ref().map_or(&unread, |reading| &reading.facts);
            let readiness = Readiness::unreadable(facts, cause, is_transient);
            self.conclude(Ending::judged(&readiness).report(readiness, self.account()));
        }
    }

    /// Writes the report's comment, and leaves.
    pub(super) fn end(&mut self, ending: Ending) -> Option<Wish> {
        let reading = self.reading.clone()?;
        if let (Some(reason), true) = (help_reason(&ending), self.seat.is_held()) {
            let (seats, status) = (&self.autopilot.seats, ending.state.to_string());
            seats.emit(&mut self.seat, &reading.facts, &status, &Event::HelpRequested { reason });
        }
        if let Err(error) = self.save(&reading, Some(&ending)) {
            self.account.notes.push(format!("the report's comment was not written: {error}"));
        }
        if !self.powers.is_ours {
            let note = "somebody else opened it, so nothing was written; --adopt takes it on";
            self.account.notes.push(note.to_owned());
        }
        self.conclude(ending.report(reading.readiness.clone(), self.account()));
        None
    }

    /// Brings the loop's one comment up to date, with the record in it.
    pub(super) fn save(
        &self,
        reading: &Reading,
        ending: Option<&Ending>,
    ) -> Result<(), drover_respond::RespondError> {
        if !self.seat.is_held() || reading.facts.activity.known().is_none() {
            return Ok(());
        }
        let text = crate::report::comment(reading, ending, &self.account(), &self.record);
        self.autopilot.responder.upsert_note(&reading.facts, crate::record::TOPIC, &text).map(drop)
    }

    fn account(&self) -> LoopSummary {
        let mut account = self.account.clone().with_history(&self.record, self.reading.as_deref());
        account.coordination = self.seat.declaration.clone().or(self.autopilot.seats.undeclared());
        account.events.clone_from(&self.seat.emissions);
        account
    }

    fn conclude(&mut self, report: Report) {
        if let (Some(workshop), true) = (self.autopilot.workshop, self.seat.is_held()) {
            workshop.clear(self.number);
        }
        self.autopilot.seats.leave(&mut self.seat);
        (self.phase, self.looks_at) = (Phase::Done(Box::new(report)), None);
    }
}

fn help_reason(ending: &Ending) -> Option<HelpReason> {
    match ending.state {
        FinalState::ReadyHumanReviewRequired | FinalState::ReadyGatesClean => {
            Some(HelpReason::Permission)
        }
        FinalState::BlockedUserInput if ending.lacks_permission => Some(HelpReason::Permission),
        FinalState::BlockedUserInput
        | FinalState::ExternalGateFailing
        | FinalState::AutonomousMergeEvidenceUnknown => Some(HelpReason::BlockedUserInput),
        _ => None,
    }
}
