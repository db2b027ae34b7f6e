//! The steps that reviews call for.

use drover_classify::{Code, Needs};
use drover_facts::MergeState;
use drover_gate::Judgement;
use drover_review::{
    Disposition, FindingVerdict, Occasion, Retrigger, ReviewerState, ReviewerStatus, is_signed,
    retrigger,
};
use drover_watch::reviewers::has_stalled;

use super::kinds::{LoopStep, Task};
use super::situation::Situation;
use crate::brief::BriefKind;
use crate::round::{Question, Stage};
use crate::stop::{Guard, Stop};

impl Situation<'_> {
    /// A question stands until its reviewer writes again or resolves the thread.
    pub(super) fn open_question(&self) -> Option<LoopStep> {
        let round = self.record.counted().last().filter(|round| round.stage == Stage::Done)?;
        let Question { dedup_key, reviewer, .. } = round.questions.iter().find(|question| {
            let mut findings = self.reading.findings.iter();
            self.reading.words_by(&question.reviewer) <= question.words
                && findings.any(|it| it.dedup_key == question.dedup_key && !it.is_resolved)
        })?;
        let detail = format!("the fixer has asked {reviewer} what `{dedup_key}` means");
        Some(LoopStep::Stop(Stop::new(Guard::AmbiguousFinding, detail)))
    }

    pub(super) fn reviews(&self) -> Option<LoopStep> {
        let work = self.reading.work();
        if let Some(ask) = self.ask(!work.is_empty()) {
            return Some(ask);
        }
        if self.is_wave_open() {
            return Some(LoopStep::Wait);
        }
        // A person's remark is work for a fixer, and holds nothing where there is none.
        let is_held = self.blockers().any(|blocker| blocker.needs == Needs::Work);
        (!work.is_empty() && (is_held || self.can_fix())).then(|| {
            self.round(Task { kind: BriefKind::Review, findings: work, failing: Vec::new() })
        })
    }

    pub(super) fn withdrawn(&self) -> Option<LoopStep> {
        let withdrawn = self.reading.findings.iter().filter(|finding| finding.is_withdrawn());
        let rows: Vec<_> =
            withdrawn.map(|it| Disposition::new(&it.dedup_key, FindingVerdict::Stale)).collect();
        let is_blocked = self.reading.readiness.has(Code::ThreadsUnresolved);
        (is_blocked && self.is_ours() && !rows.is_empty()).then_some(LoopStep::Resolve(rows))
    }

    /// The forge's unexplained refusal may be for threads that hold only our own notes.
    pub(super) fn own_threads(&self) -> Option<LoopStep> {
        let Judgement { facts, readiness, .. } = &**self.reading;
        let is_own = |id: &String| {
            let mut comments =
                facts.activity.seen().iter().filter(|it| it.thread_id.as_ref() == Some(id));
            comments.clone().next().is_some()
                && comments.all(|it| it.by_viewer && is_signed(&it.body))
        };
        let open =
            facts.threads.seen().iter().filter(|it| !it.is_resolved && it.viewer_can_resolve);
        let own: Vec<_> = open.map(|thread| thread.id.clone()).filter(is_own).collect();
        let is_refused = facts.merge_state_status == Some(MergeState::Blocked)
            && (readiness.has(Code::Protection) || readiness.has(Code::MergeabilityUnknown));
        (self.is_ours() && is_refused && !own.is_empty()).then_some(LoopStep::Fold(own))
    }

    /// Whether an agent may yet post findings on this head by itself.
    pub(super) fn is_wave_open(&self) -> bool {
        self.reading.readiness.reviewers.iter().any(|reviewer| {
            reviewer.blocks()
                && !reviewer.is_human()
                && matches!(reviewer.state, ReviewerState::NotStarted | ReviewerState::Running)
                && self.occasion(reviewer) != Occasion::Stalled
        })
    }

    /// People, and agents that have had their say, are asked only once their findings are answered.
    fn ask(&self, has_work: bool) -> Option<LoopStep> {
        let Judgement { facts, readiness, .. } = &**self.reading;
        let mut reviewers = readiness.reviewers.iter().filter(|reviewer| {
            let can_wait = reviewer.is_human() || reviewer.state == ReviewerState::Done;
            self.is_ours() && reviewer.blocks() && !(has_work && can_wait)
        });
        reviewers.find_map(|reviewer| {
            let occasion = self.occasion(reviewer);
            let quota = self.reading.permissions.quota_of(&reviewer.name);
            match retrigger(
                facts,
                self.reading.review_policy(),
                reviewer,
                occasion,
                quota,
                self.now,
            ) {
                Retrigger::Leave { .. } => None,
                _ => Some(LoopStep::Ask(reviewer.name.clone(), occasion)),
            }
        })
    }

    fn occasion(&self, reviewer: &ReviewerStatus) -> Occasion {
        match has_stalled(reviewer, self.record.arrived_at(), self.options.deadlines, self.now) {
            true => Occasion::Stalled,
            false => Occasion::Pushed,
        }
    }
}
