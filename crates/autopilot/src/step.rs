//! The loop's state machine: from one reading and the record to the next step.

use drover_classify::{Blocker, Code, Needs, StackHold, stack_hold};
use drover_facts::{PrState, Sha, Time};
use drover_gate::{Authority, OnConflict};
use drover_review::{Finding, Occasion, Retrigger, ReviewerState, retrigger};

use crate::wording::counted;
use crate::{BriefKind, Guard, Reading, Record, Round, Stage, Stop, progress, wave};

/// What the caller is able to do to one pull request.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Permissions {
    /// Whether the caller opened it or has adopted it. Otherwise nothing is written.
    pub is_ours: bool,
    /// Whether there is a fixer to call.
    pub has_fixer: bool,
    /// Whether the token is the one of Actions, whose pushes start no CI.
    pub is_actions_token: bool,
    /// Reviewers that have said on another pull request that they are out of quota, and until when.
    pub quotas: Vec<(String, Time)>,
}

/// What the loop does next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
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
pub fn next_step(reading: &Reading, record: &Record, powers: &Permissions, now: Time) -> Step {
    let situation = Situation { reading, record, powers, now };
    match reading.facts.state {
        PrState::Merged => Step::CloseOut,
        PrState::Open => (situation.unread())
            .or_else(|| situation.unfinished_round())
            .or_else(|| situation.mergeability())
            .or_else(|| situation.red_ci())
            .or_else(|| situation.reviews())
            .unwrap_or_else(|| situation.rest()),
        _ => Step::HandOff,
    }
}

struct Situation<'a> {
    reading: &'a Reading,
    record: &'a Record,
    powers: &'a Permissions,
    now: Time,
}

impl Situation<'_> {
    /// The record is in the comments and the limits are in the policy, so neither may be missing.
    fn unread(&self) -> Option<Step> {
        self.until_overdue(Code::Incomplete, Step::Wait)
    }

    /// `step` while a blocker with this code only needs time, and then the hand-off.
    fn until_overdue(&self, code: Code, step: Step) -> Option<Step> {
        let gravest = self.blockers().filter(|it| it.code == code).map(|it| it.needs).min()?;
        Some(if gravest == Needs::Wait { step } else { Step::HandOff })
    }

    fn unfinished_round(&self) -> Option<Step> {
        let Round { from, commit, .. } =
            self.record.unfinished().filter(|_| self.powers.is_ours)?;
        let facts = &self.reading.facts;
        Some(match commit.as_ref().filter(|_| facts.head_sha.as_ref() == Some(from)) {
            Some(commit) if facts.branch_sha.as_ref() == Some(commit) => Step::Settle,
            Some(commit) => Step::Push { from: from.clone(), commit: commit.clone() },
            None => Step::Answer,
        })
    }

    /// A pull request that conflicts gets no CI, so nothing else is worth reading first.
    fn mergeability(&self) -> Option<Step> {
        let Reading { facts, readiness, terms, .. } = self.reading;
        if facts.queue_entry.is_some() {
            Some(Step::Wait)
        } else if readiness.has(Code::HeadMoved) {
            self.until_overdue(Code::HeadMoved, Step::Settle)
        } else if self.trails_last_push() {
            Some(Step::Settle)
        } else if readiness.has(Code::Conflicts) {
            let task = Task { kind: BriefKind::Conflict, findings: vec![], failing: vec![] };
            Some(match terms.on_conflict {
                OnConflict::Merge => self.round(task),
                OnConflict::Stop => Step::HandOver(task),
            })
        } else {
            self.until_overdue(Code::MergeabilityUnknown, Step::Settle)
        }
    }

    /// Whether this reading seems older than a push that another has shown. If that lasts, somebody
    /// has undone the push.
    fn trails_last_push(&self) -> bool {
        let Reading { facts, terms, .. } = self.reading;
        let is_recent =
            self.record.arrived_at().is_some_and(|at| self.now - at < terms.deadlines.grace);
        let mut pushed = (self.record.rounds().iter())
            .filter(|round| round.stage == Stage::Done && round.commit.is_some());
        is_recent && pushed.any(|round| facts.head_sha.as_ref() == Some(&round.from))
    }

    /// Red CI does not wait for the wave, and takes its findings along if it has settled.
    fn red_ci(&self) -> Option<Step> {
        let failing = Some(self.reading.failing()).filter(|names| !names.is_empty())?;
        let findings = if self.is_wave_open() { Vec::new() } else { self.reading.work() };
        Some(self.round(Task { kind: BriefKind::Ci, findings, failing }))
    }

    fn reviews(&self) -> Option<Step> {
        let work = self.reading.work();
        if let Some(ask) = self.ask(!work.is_empty()) {
            return Some(ask);
        }
        if self.is_wave_open() {
            return Some(Step::Wait);
        }
        // A person's remark is work for a fixer, and holds nothing where there is none.
        let is_held = self.blockers().any(|blocker| blocker.needs == Needs::Work);
        (!work.is_empty() && (is_held || self.can_fix())).then(|| {
            self.round(Task { kind: BriefKind::Review, findings: work, failing: Vec::new() })
        })
    }

    /// People, and agents that have had their say, are asked only once their findings are answered.
    fn ask(&self, has_work: bool) -> Option<Step> {
        let Reading { facts, readiness, terms, .. } = self.reading;
        let mut reviewers = readiness.reviewers.iter().filter(|reviewer| {
            let can_wait = reviewer.is_human() || reviewer.state == ReviewerState::Done;
            self.powers.is_ours && reviewer.blocks() && !(has_work && can_wait)
        });
        reviewers.find_map(|reviewer| {
            let occasion = self.occasion(reviewer);
            let quota = self.powers.quota_of(&reviewer.name);
            match retrigger(facts, &terms.gate.review, reviewer, occasion, quota, self.now) {
                Retrigger::Leave { .. } => None,
                _ => Some(Step::Ask(reviewer.name.clone(), occasion)),
            }
        })
    }

    fn rest(&self) -> Step {
        let Reading { facts, readiness, terms, .. } = self.reading;
        let is_orphan = matches!(stack_hold(facts), Some(StackHold::ParentMerged(_)));
        let is_on_open_layer = matches!(stack_hold(facts), Some(StackHold::LowerOpen(_)));
        let is_asked_again = !facts.review_requests.seen().is_empty();
        let needs_person = self.blockers().any(|blocker| match blocker.code {
            Code::ChangesRequested if is_asked_again => false,
            // However old the stack, this same run may be about to land the layer beneath.
            Code::Stack if is_orphan || is_on_open_layer => false,
            _ => blocker.needs != Needs::Wait,
        });
        let is_last_round_over = terms.authority == Authority::None
            && readiness.reviewers.iter().any(|reviewer| reviewer.rounds_spent);
        if self.reading.waits_for_machines() {
            Step::Wait
        } else if self.blockers().all(|blocker| is_orphan && blocker.code == Code::Stack) {
            Step::Land
        } else if needs_person || is_last_round_over {
            Step::HandOff
        } else {
            Step::Wait
        }
    }

    fn round(&self, task: Task) -> Step {
        if !self.can_fix() {
            return Step::HandOver(task);
        }
        if self.powers.is_actions_token {
            return Step::Stop(actions_token());
        }
        let (rounds, limit) = (self.record.counted(), self.reading.terms.max_rounds);
        match progress::bar_to_round(rounds, limit, &task.failing, &task.findings) {
            Some(stop) => Step::Stop(stop),
            None => Step::Fix(task),
        }
    }

    fn can_fix(&self) -> bool {
        self.powers.is_ours && self.powers.has_fixer
    }

    fn is_wave_open(&self) -> bool {
        let mut reviewers = self.reading.readiness.reviewers.iter();
        reviewers.any(|it| wave::is_on_its_way(it) && self.occasion(it) != Occasion::Stalled)
    }

    fn occasion(&self, reviewer: &drover_review::ReviewerStatus) -> Occasion {
        wave::occasion(reviewer, self.record.arrived_at(), self.reading.terms.deadlines, self.now)
    }

    /// Being behind is left out: it is cured last, as part of landing.
    fn blockers(&self) -> impl Iterator<Item = &Blocker> {
        self.reading.readiness.blockers.iter().filter(|blocker| blocker.code != Code::Behind)
    }
}

impl Step {
    /// What it would write, as the end of a sentence.
    pub(crate) fn action(&self) -> Option<String> {
        Some(match self {
            Self::Fix(Task { kind: BriefKind::Conflict, .. }) => "resolve the conflict".to_owned(),
            Self::Fix(Task { findings, failing, .. }) => {
                let parts = [(failing.len(), "failed check"), (findings.len(), "finding")];
                let parts = parts.into_iter().filter(|(count, _)| *count > 0);
                let parts: Vec<_> = parts.map(|(count, noun)| counted(count, noun)).collect();
                format!("fix {}", parts.join(" and "))
            }
            Self::Push { commit, .. } => format!("push {}", commit.short()),
            Self::Answer => "answer the last round's findings".to_owned(),
            Self::Ask(name, _) => format!("ask {name} again, or go on without it"),
            _ => return None,
        })
    }
}

impl Permissions {
    pub(crate) fn quota_of(&self, reviewer: &str) -> Option<Time> {
        self.quotas.iter().find(|(name, _)| name == reviewer).map(|(_, until)| *until)
    }
}

pub(crate) fn actions_token() -> Stop {
    let cure = "give it an app's or a person's token, for git too";
    Stop::new(Guard::ActionsToken, format!("a push with the Actions token starts no CI; {cure}"))
}
