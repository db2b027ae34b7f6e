//! The loop's order of priorities: from one reading and the record to the next step.

use drover_classify::{Blocker, Code, Needs, StackHold, stack_hold};
use drover_facts::{PrState, Sha, Time, counted};
use drover_gate::{Authority, Judgement, OnConflict};
use drover_review::{Finding, Occasion, Retrigger, ReviewerState, ReviewerStatus, retrigger};
use drover_watch::reviewers::has_stalled;

use crate::brief::BriefKind;
use crate::options::LoopOptions;
use crate::progress;
use crate::reading::Reading;
use crate::record::Record;
use crate::round::{Round, Stage};
use crate::stop::{Guard, Stop};

/// What the loop does next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LoopStep {
    /// Call the fixer.
    Fix(Task),
    /// Push the unfinished round's commit, if the branch is still at `from`.
    Push {
        /// The head that the round started from.
        from: Sha,
        /// The head that it made.
        commit: Sha,
    },
    /// Reply and resolve for the unfinished round.
    Answer,
    /// Ask this reviewer again, or go on without it.
    Ask(String, Occasion),
    /// Nothing holds it but the merge itself, or being behind: apply the authority.
    Land,
    /// It has merged: clear its branches away.
    CloseOut,
    /// The forge has yet to show a push. A red check is still the old head's, and counts for nothing.
    Settle,
    /// Time may bring news.
    Wait,
    /// There is work, and this run may not do it.
    HandOver(Task),
    /// The loop has nothing left to do or to wait for.
    HandOff,
    /// A guard stops it.
    Stop(Stop),
}

/// The work of one round.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Task {
    /// What it is chiefly about.
    pub kind: BriefKind,
    /// The findings to fix or answer.
    pub findings: Vec<Finding>,
    /// The names of the failed checks.
    pub failing: Vec<String>,
}

/// Decides the next step. The order here is the loop's whole order of priorities.
pub fn next_step(reading: &Reading, record: &Record, options: &LoopOptions, now: Time) -> LoopStep {
    let situation = Situation { reading, record, options, now };
    match reading.facts.state {
        PrState::Merged => LoopStep::CloseOut,
        PrState::Open => (situation.unread())
            .or_else(|| situation.unfinished_round())
            .or_else(|| situation.mergeability())
            .or_else(|| situation.red_ci())
            .or_else(|| situation.reviews())
            .unwrap_or_else(|| situation.rest()),
        _ => LoopStep::HandOff,
    }
}

struct Situation<'a> {
    reading: &'a Reading,
    record: &'a Record,
    options: &'a LoopOptions,
    now: Time,
}

impl Situation<'_> {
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
        let findings = if self.is_wave_open() { Vec::new() } else { self.reading.work() };
        Some(self.round(Task { kind: BriefKind::Ci, findings, failing }))
    }

    fn reviews(&self) -> Option<LoopStep> {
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

    fn rest(&self) -> LoopStep {
        let Judgement { facts, readiness, settings, .. } = &**self.reading;
        let is_orphan = matches!(stack_hold(facts), Some(StackHold::ParentMerged(_)));
        let is_on_open_layer = matches!(stack_hold(facts), Some(StackHold::LowerOpen(_)));
        let is_asked_again = !facts.review_requests.seen().is_empty();
        let needs_person = self.blockers().any(|blocker| match blocker.code {
            Code::ChangesRequested if is_asked_again => false,
            // However old the stack, this same run may be about to land the layer beneath.
            Code::Stack if is_orphan || is_on_open_layer => false,
            _ => blocker.needs != Needs::Wait,
        });
        let is_last_round_over = self.options.authority_under(settings) == Authority::None
            && readiness.reviewers.iter().any(|reviewer| reviewer.rounds_spent);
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

    fn round(&self, task: Task) -> LoopStep {
        if !self.can_fix() {
            return LoopStep::HandOver(task);
        }
        if self.reading.permissions.is_actions_token {
            return LoopStep::Stop(actions_token());
        }
        let (rounds, limit) =
            (self.record.counted(), self.options.max_rounds_under(&self.reading.settings));
        match progress::bar_to_round(rounds, limit, &task.failing, &task.findings) {
            Some(stop) => LoopStep::Stop(stop),
            None => LoopStep::Fix(task),
        }
    }

    fn is_ours(&self) -> bool {
        self.reading.permissions.is_author || self.options.adopt
    }

    fn can_fix(&self) -> bool {
        self.is_ours() && self.reading.permissions.has_fixer
    }

    /// Whether an agent may yet post findings on this head by itself.
    fn is_wave_open(&self) -> bool {
        self.reading.readiness.reviewers.iter().any(|reviewer| {
            reviewer.blocks()
                && !reviewer.is_human()
                && matches!(reviewer.state, ReviewerState::NotStarted | ReviewerState::Running)
                && self.occasion(reviewer) != Occasion::Stalled
        })
    }

    fn occasion(&self, reviewer: &ReviewerStatus) -> Occasion {
        match has_stalled(reviewer, self.record.arrived_at(), self.options.deadlines, self.now) {
            true => Occasion::Stalled,
            false => Occasion::Pushed,
        }
    }

    /// Being behind is left out: it is cured last, as part of landing.
    fn blockers(&self) -> impl Iterator<Item = &Blocker> {
        self.reading.readiness.blockers.iter().filter(|blocker| blocker.code != Code::Behind)
    }
}

impl LoopStep {
    /// What it would write, as the end of a sentence.
    pub(crate) fn action(&self) -> Option<String> {
        Some(match self {
            Self::Fix(task) => task.to_string(),
            Self::Push { commit, .. } => format!("push {}", commit.short()),
            Self::Answer => "answer the last round's findings".to_owned(),
            Self::Ask(name, _) => format!("ask {name} again, or go on without it"),
            _ => return None,
        })
    }
}

impl std::fmt::Display for Task {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.kind == BriefKind::Conflict {
            return formatter.write_str("resolve the conflict");
        }
        let parts = [(self.failing.len(), "failed check"), (self.findings.len(), "finding")];
        let parts = parts.into_iter().filter(|(count, _)| *count > 0);
        let parts: Vec<_> = parts.map(|(count, noun)| counted(count, noun)).collect();
        write!(formatter, "fix {}", parts.join(" and "))
    }
}

pub(crate) fn actions_token() -> Stop {
    let cure = "give it an app's or a person's token, for git too";
    Stop::new(Guard::ActionsToken, format!("a push with the Actions token starts no CI; {cure}"))
}
