//! Blockers from the reviewers that are awaited, and from what they found outside threads.

use chrono::TimeDelta;
use drover_facts::{counted, format_time};
use drover_review::{ReviewerState, ReviewerStatus, blocking_findings};

use super::assessment::Assessment;
use super::blocker::{Blocker, Code};
use super::reviews::APPROVAL_GRACE;
use crate::checks::{CheckReading, GRACE};
use crate::holds::excuses_reviewer;
use crate::wording::listed;

/// How long a review may trail the check that said it was done.
const LAST_WORD: TimeDelta = TimeDelta::minutes(10);

impl Assessment<'_> {
    pub(super) fn judge_reviewers(&mut self, checks: &CheckReading) {
        for reviewer in &checks.reviewers {
            if reviewer.blocks() {
                let blocker = self.wait_for(reviewer).at(reviewer.url.as_ref());
                self.blockers.push(blocker);
            } else {
                match reviewer.state {
                    ReviewerState::Dropped => self.judge_drop(reviewer),
                    _ => self.notes.extend(absence(reviewer)),
                }
                self.judge_required_checks(checks, reviewer);
            }
        }
        self.judge_findings();
    }

    fn wait_for(&self, reviewer: &ReviewerStatus) -> Blocker {
        let ReviewerStatus { name, state, detail, .. } = reviewer;
        let lacks = reviewer.lacks.as_deref().unwrap_or_default();
        let detail = format!("{name} is {state} ({detail}); wanted: {lacks}");
        let wait = |remedy: String| Blocker::wait(Code::ReviewerPending, &detail, remedy);
        let since = reviewer.since.max(self.facts.updated_at);
        let ask = format!("pr-reviewers {} --retrigger", self.name());
        if reviewer.is_human() {
            let remedy = match state {
                ReviewerState::NotStarted => format!("Request the review, as {ask} does"),
                _ => format!("Wait for the approval of {name}"),
            };
            let overdue = format!("Remind {name}, or name another reviewer");
            let wait = Blocker::wait_for_others(Code::ReviewerPending, &detail, remedy);
            return wait.overdue_after(APPROVAL_GRACE, since, self.now, &overdue);
        }

        let overdue = format!("Get {name} to review, or go on without it by {ask}");
        let has_had_last_word = reviewer.retriggered_at.is_some()
            && reviewer.since.is_some_and(|since| self.now - since > LAST_WORD);
        let blocker = match *state {
            ReviewerState::Done if has_had_last_word => {
                let remedy = format!("Push what {name} asks for, or leave it out of the reviewers");
                return Blocker::person(Code::ReviewerPending, &detail, remedy);
            }
            ReviewerState::Limited { until: Some(until) } if until - self.now > GRACE => {
                let remedy = format!("Raise the quota of {name}, or leave it out of the reviewers");
                return Blocker::person(Code::ReviewerPending, &detail, remedy).external();
            }
            ReviewerState::Limited { until: Some(until) } => {
                wait(format!("After {}, run {ask}", format_time(until)))
            }
            ReviewerState::NotStarted | ReviewerState::Running => {
                wait(format!("Wait for the review agents with pr-reviewers {}", self.name()))
            }
            _ => wait(format!("Ask {name} again with {ask}")),
        };
        blocker.external().overdue_after(GRACE, since, self.now, &overdue)
    }

    /// A drop lets the fixing go on. Merging without the review is for a person to decide.
    fn judge_drop(&mut self, reviewer: &ReviewerStatus) {
        let name = &reviewer.name;
        let detail = format!("{name} was dropped at this head");
        if excuses_reviewer(self.facts, &self.options.review, reviewer) {
            self.notes.push(format!("{detail}, and a person has accepted that"));
        } else if self.options.allow_dropped_reviewers {
            self.notes.push(format!("{detail}, so a person must decide on the merge"));
        } else {
            let remedy = format!("Approve this head, or comment /merge-without {name}");
            self.blockers.push(
                Blocker::person(Code::ReviewerPending, detail, remedy).at(reviewer.url.as_ref()),
            );
        }
    }

    /// Going on without a reviewer does not lift the base's demand for its check.
    fn judge_required_checks(&mut self, checks: &CheckReading, reviewer: &ReviewerStatus) {
        let held =
            checks.still_required().filter(|it| it.reviewer.as_ref() == Some(&reviewer.name));
        let (names, name) = (listed(held.map(|check| check.name.as_str())), &reviewer.name);
        if !names.is_empty() {
            let detail = format!("{names}: required, and {name} is {}", reviewer.state);
            let remedy = format!("Get {name} to review, or lift the rule that requires its check");
            let blocker = Blocker::person(Code::ChecksBlocked, detail, remedy);
            self.blockers.push(blocker.external().at(reviewer.url.as_ref()));
        }
    }

    fn judge_findings(&mut self) {
        let findings = blocking_findings(self.facts, &self.options.review);
        let Some(gravest) = findings.first() else { return };
        let keys = listed(findings.iter().map(|finding| finding.dedup_key.as_str()));
        let detail = format!("{} with no thread: {keys}", counted(findings.len(), "finding"));
        let remedy = format!("Read pr-feedback {}, then answer with pr-resolve", self.name());
        let blocker = Blocker::work(Code::FindingsUnanswered, detail, remedy);
        self.blockers.push(blocker.at(gravest.url.as_ref()));
    }
}

/// Says that a reviewer which holds nothing back has not reviewed, whatever colour its check has.
fn absence(reviewer: &ReviewerStatus) -> Option<String> {
    let ReviewerStatus { name, state, detail, .. } = reviewer;
    match state {
        ReviewerState::Limited { .. } | ReviewerState::Skipped | ReviewerState::Failed => {
            Some(format!("{name} has not reviewed this head, and is not waited for: {detail}"))
        }
        _ => None,
    }
}
