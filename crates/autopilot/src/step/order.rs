//! The loop's order of priorities.

use drover_classify::{Code, Needs, Outcome, StackHold, stack_hold};
use drover_facts::{CheckState, PrState, Time};
use drover_gate::{Authority, Judgement, OnConflict};
use drover_review::find_note;
use drover_shepherd::{MergeOptions, MergeStep};

use super::kinds::{LoopStep, Task};
use super::situation::Situation;
use crate::authority::{hosted_ci_topic, is_named};
use crate::brief::BriefKind;
use crate::options::LoopOptions;
use crate::reading::Reading;
use crate::record::Record;
use crate::round::{Round, Stage};

/// Decides the next step. The order here is the loop's whole order of priorities.
pub fn next_step(reading: &Reading, record: &Record, options: &LoopOptions, now: Time) -> LoopStep {
    let situation = Situation { reading, record, options, now };
    match reading.facts.state {
        PrState::Merged => LoopStep::CloseOut,
        PrState::Open => (situation.held_in_queue())
            .or_else(|| situation.unread())
            .or_else(|| situation.unfinished_round())
            .or_else(|| situation.open_question())
            .or_else(|| situation.own_threads())
            .or_else(|| situation.mergeability())
            .or_else(|| situation.red_ci())
            .or_else(|| situation.reviews())
            .or_else(|| situation.withdrawn())
            .or_else(|| situation.early_update())
            .or_else(|| situation.hosted_ci())
            .unwrap_or_else(|| situation.rest()),
        _ => LoopStep::HandOff,
    }
}

impl Situation<'_> {
    fn held_in_queue(&self) -> Option<LoopStep> {
        let is_queued = self.reading.facts.queue_entry.is_some();
        (is_queued && self.is_ours() && self.reading.readiness.has(Code::Held))
            .then_some(LoopStep::Dequeue)
    }

    /// The record is in the comments and the limits are in the policy, so neither may be missing.
    fn unread(&self) -> Option<LoopStep> {
        self.until_overdue(Code::Incomplete, LoopStep::Wait)
    }

    /// `step` while a blocker with this code only needs time, and then the hand-off.
    fn until_overdue(&self, code: Code, step: LoopStep) -> Option<LoopStep> {
        let gravest = self.blockers().filter(|it| it.code == code).map(|it| it.needs).min()?;
        Some(if gravest == Needs::Wait { step } else { LoopStep::HandOff })
    }

    fn unfinished_round(&self) -> Option<LoopStep> {
        let Round { from, commit, .. } = self.record.unfinished().filter(|_| self.is_ours())?;
        let facts = &self.reading.facts;
        Some(match commit.as_ref().filter(|_| facts.head_sha.as_ref() == Some(from)) {
            Some(commit) if facts.branch_sha.as_ref() == Some(commit) => LoopStep::Settle,
            Some(commit) => LoopStep::Push { from: from.clone(), commit: commit.clone() },
            None => LoopStep::Answer,
        })
    }

    /// A pull request that conflicts gets no CI, so nothing else is worth reading first.
    fn mergeability(&self) -> Option<LoopStep> {
        let Judgement { facts, readiness, settings, .. } = &**self.reading;
        if facts.queue_entry.is_some() {
            Some(LoopStep::Wait)
        } else if readiness.has(Code::HeadMoved) {
            self.until_overdue(Code::HeadMoved, LoopStep::Settle)
        } else if self.trails_last_push() {
            Some(LoopStep::Settle)
        } else if readiness.has(Code::Conflicts) {
            let task = Task { kind: BriefKind::Conflict, findings: vec![], failing: vec![] };
            Some(match settings.rounds.on_conflict {
                OnConflict::Merge => self.round(task),
                OnConflict::Stop => LoopStep::HandOver(task),
            })
        } else {
            self.until_overdue(Code::MergeabilityUnknown, LoopStep::Settle)
        }
    }

    /// Whether this reading seems older than a push that another has shown. If that lasts, somebody
    /// has undone the push.
    fn trails_last_push(&self) -> bool {
        let facts = &self.reading.facts;
        let is_recent =
            self.record.arrived_at().is_some_and(|at| self.now - at < self.options.deadlines.grace);
        let mut pushed = (self.record.rounds().iter())
            .filter(|round| round.stage == Stage::Done && round.commit.is_some());
        is_recent && pushed.any(|round| facts.head_sha.as_ref() == Some(&round.from))
    }

    /// Red CI does not wait for the wave, and takes its findings along if it has settled.
    fn red_ci(&self) -> Option<LoopStep> {
        let failing = Some(self.reading.failing()).filter(|names| !names.is_empty())?;
        // What is unread may show the failure to be the base's, or replaced.
        let runs = &self.reading.facts.checks.runs;
        if runs.gap().is_some() && !runs.is_refused() {
            return Some(LoopStep::Settle);
        }
        if self.record.trails_rerun(self.reading, self.now - self.options.deadlines.grace) {
            return Some(LoopStep::Settle);
        }
        // These leave a fixer nothing to read.
        let states = [CheckState::Cancelled, CheckState::StartupFailure];
        let is_cut_short = self.reading.failed().all(|check| states.contains(&check.state));
        if is_cut_short && self.is_ours() && self.record.may_rerun(self.reading) {
            // The forge starts no run again before all its jobs have ended.
            let is_running =
                self.reading.readiness.checks.iter().any(|it| it.outcome == Outcome::Pending);
            return Some(if is_running { LoopStep::Wait } else { LoopStep::Rerun });
        }
        let findings = if self.is_wave_open() { Vec::new() } else { self.reading.work() };
        Some(self.round(Task { kind: BriefKind::Ci, findings, failing }))
    }

    /// A squashed parent's false conflict keeps CI from starting. And one that is named alone may be
    /// the mend of a red base.
    fn early_update(&self) -> Option<LoopStep> {
        let Judgement { readiness, settings, .. } = &**self.reading;
        let step = drover_shepherd::next_step(self.reading, &MergeOptions::default(), &[]);
        let is_due = matches!(step, MergeStep::TakeIn(..) | MergeStep::UpdateBranch(..))
            && !readiness.is_ready_once_updated()
            && (self.options.is_named_alone || !readiness.has(Code::BaseRed));
        let may = self.is_ours() && self.options.authority_under(settings) != Authority::None;
        (is_due && may).then_some(LoopStep::Update)
    }

    /// The dear CI is asked for once a head, when nothing is left that would bring another head.
    fn hosted_ci(&self) -> Option<LoopStep> {
        let Judgement { facts, readiness, settings, .. } = &**self.reading;
        let (hosted, topic) = (settings.rounds.hosted_ci.as_ref()?, hosted_ci_topic(facts));
        let is_due = self.is_ours()
            && find_note(facts, &topic).is_none()
            && self.blockers().all(|blocker| blocker.needs == Needs::Wait)
            && !readiness.has(Code::BaseRed)
            && readiness.checks.iter().all(|check| {
                let has_run = is_named(check, &hosted.check) && check.state != CheckState::Skipped;
                !has_run && check.outcome != Outcome::Pending
            });
        is_due.then(|| LoopStep::Trigger(topic, hosted.comment.clone()))
    }

    fn rest(&self) -> LoopStep {
        let Judgement { facts, readiness, settings, .. } = &**self.reading;
        let is_orphan = matches!(stack_hold(facts), Some(StackHold::ParentMerged(_)));
        let is_on_open_layer = matches!(stack_hold(facts), Some(StackHold::LowerOpen(_)));
        let is_asked_again = !facts.review_requests.seen().is_empty();
        let are_rounds_spent = readiness.reviewers.iter().any(|reviewer| reviewer.rounds_spent);
        let needs_person = self.blockers().any(|blocker| match blocker.code {
            Code::ChangesRequested if is_asked_again => false,
            // Reviews come on a draft too, and its author may undraft it.
            Code::Draft => are_rounds_spent,
            // However old the stack, this same run may be about to land the layer beneath.
            Code::Stack if is_orphan || is_on_open_layer => false,
            _ => blocker.needs != Needs::Wait,
        });
        let is_last_round_over =
            are_rounds_spent && self.options.authority_under(settings) == Authority::None;
        if readiness.waits_for_machines() {
            LoopStep::Wait
        } else if readiness.is_ready_once_updated() {
            LoopStep::Land
        } else if needs_person || is_last_round_over {
            LoopStep::HandOff
        } else {
            LoopStep::Wait
        }
    }
}
