//! The last steps: a second reading, the authority, the merge and the clean-up.

use std::sync::Arc;

use drover_classify::{Code, FinalState};
use drover_facts::{PrState, Time};
use drover_gate::Authority;
use drover_review::find_note;
use drover_shepherd::{Landing, Status, Turn};
use drover_worktree::teardown::TeardownReport;

use super::messages::Effect;
use super::state::{Place, PrMachine};
use crate::authority::{
    Decision, DiffIdentity, Evidence, EvidenceGap, Update, Withheld, authorise,
};
use crate::reading::Reading;
use crate::report::{Ending, Merge};
use crate::step::actions_token;

impl PrMachine<'_> {
    /// Asks the authority once two readings agree.
    pub(super) fn try_merge(&mut self, reading: &Arc<Reading>) {
        let since = self.streak.as_ref().map_or(self.now, |streak| streak.since);
        let second_look = since + self.options.settling();
        if self.now < second_look || self.repeats() == 0 {
            self.place = next_to_merge(reading, second_look);
        } else if !self.is_ours() {
            self.end(reading, Ending::not_ours(&reading.readiness));
        } else if self.record.is_declined(&reading.facts) {
            self.summary
                .note("the merge of this head was declined; --approve takes that back".into());
            self.end(reading, Ending::declined(&reading.readiness));
        } else {
            let has_changelog = reading.settings.rounds.changelog.is_some();
            let reads_change = has_changelog || self.summary.authority != Authority::None;
            self.act(Effect::Gather(reads_change.then(|| self.record.updates().to_vec())));
        }
    }

    pub(super) fn authorise(&mut self, reading: &Arc<Reading>, evidence: Evidence) {
        let decision = authorise(self.summary.authority, reading, &evidence, &self.options.grants);
        self.summary.eligibility = decision.report().cloned();
        let is_behind = reading.readiness.has(Code::Behind);
        match decision {
            Decision::Withhold(withheld) => self.withhold(reading, &withheld, evidence),
            Decision::Merge(_) if self.options.dry_run => {
                let action = if reading.readiness.ready { "merge" } else { "bring it up to date" };
                self.end_dry_run(reading, action);
            }
            Decision::Merge(_) if is_behind && reading.permissions.is_actions_token => {
                self.stop(reading, actions_token());
            }
            Decision::Merge(_) => {
                self.approved_diff = evidence.digest();
                self.place = Place::InLine(Arc::clone(reading));
            }
        }
    }

    fn withhold(&mut self, reading: &Reading, withheld: &Withheld, evidence: Evidence) {
        if withheld.is_transient && !self.is_closing() {
            return self.look_after(self.options.interval);
        }
        self.summary.decision_comment.clone_from(&withheld.decision_comment);
        if !reading.readiness.ready {
            self.summary.note(format!("its branch was left as it is, since {}", withheld.detail));
            if self.summary.authority != Authority::None {
                self.summary.note(format!("to have it updated and merged: {}", withheld.next));
            }
            return self.end(reading, Ending::judged(&reading.readiness));
        }
        let asks = self.summary.authority == Authority::Ask
            && withheld.state == FinalState::ReadyNoMergeAuthority;
        if asks && !self.options.dry_run && !self.options.skip_walkthrough {
            let Some(identity) = DiffIdentity::of(&reading.facts, &evidence) else {
                return match evidence.gap.unwrap_or(EvidenceGap::Moved) {
                    gap if gap.is_transient() => self.settle(Some(&gap.to_string())),
                    gap => self.give_up(&gap, false),
                };
            };
            let topic = format!("walkthrough-{}", identity.key());
            match find_note(&reading.facts, &topic) {
                Some(note) => self.summary.walkthrough.clone_from(&note.url),
                None => return self.act(Effect::Explain(topic, evidence)),
            }
        }
        self.summary.note(withheld.detail.clone());
        self.end(reading, Ending::withheld(&reading.readiness, withheld));
    }

    pub(super) fn on_turn(&mut self, turn: Turn) {
        let Place::InLine(approved) = &self.place else { return };
        match turn {
            Turn::Go => self.act(Effect::Land(Arc::clone(approved))),
            Turn::After(ahead) => {
                self.wait(Some(&format!(
                    "it is behind its base, and #{ahead} is ahead of it in line"
                )));
            }
            Turn::AfterRedBase(red) => {
                self.wait(Some(&format!("it is behind its base, which is red, as #{red} shows")));
            }
            Turn::Rest => self.wait(None),
        }
    }

    pub(super) fn on_rode(&mut self, reading: &Reading, landing: Landing) {
        if !matches!(self.place, Place::InLine(_)) {
            return;
        }
        self.is_aboard = landing.status.may_move();
        match landing.status {
            // The next reading shows the ejection, which is the fixer's.
            Status::Red => self.settle(Some(&landing.detail)),
            _ if self.is_aboard => self.wait(Some(&landing.detail)),
            _ => self.on_landed(reading, landing),
        }
    }

    pub(super) fn on_landed(&mut self, reading: &Reading, landing: Landing) {
        let is_new = |code| code != Code::Behind && !reading.readiness.has(code);
        let is_news = reading.facts.queue_entry.is_some()
            || landing.blockers.iter().any(|it| is_new(it.code));
        let Landing { status, detail, notes, head_sha, .. } = landing;
        notes.into_iter().for_each(|note| self.summary.note(note));
        match status {
            Status::Merged if reading.facts.state == PrState::Merged => {
                self.effects.extend([Effect::ClearWorktree, Effect::TearDown]);
            }
            Status::Merged | Status::Enqueued | Status::Updated => {
                self.effects.push(Effect::Say(format!("{status}: {detail}")));
                self.place = Place::Front(self.now);
                let heads = reading.facts.head_sha.clone().zip(head_sha);
                if let Some((from, to)) = heads.filter(|_| status == Status::Updated) {
                    self.record.add_update(Update { from, to, diff: self.approved_diff.clone() });
                    // Only a person's word needs carrying over to a later run.
                    let report = self.summary.eligibility.as_ref();
                    if report.is_none_or(|it| it.human_decision_evidence.is_some()) {
                        self.effects.push(Effect::Save(self.comment(reading, None)));
                    }
                }
            }
            // The next reading may show the conflict, which is then the fixer's.
            _ if is_news
                || status.may_move()
                || (status == Status::Conflict
                    && !std::mem::replace(&mut self.has_retried, true)) =>
            {
                self.place = next_to_merge(reading, self.now);
                self.settle(Some(&detail));
            }
            Status::Error => self.give_up(&detail, false),
            _ => {
                let ending = Ending::obstructed(&reading.readiness, status, &detail);
                self.summary.note(detail);
                self.end(reading, ending);
            }
        }
    }

    pub(super) fn end_merged(&mut self, reading: &Reading, teardown: Option<TeardownReport>) {
        let merge = Merge { commit_sha: reading.facts.merge_commit_sha.clone(), teardown };
        let ending = Ending::merged(&reading.readiness, &merge);
        self.summary.merge = Some(merge);
        self.end(reading, ending);
    }
}

fn next_to_merge(reading: &Reading, at: Time) -> Place {
    if reading.readiness.has(Code::Behind) { Place::Due(at) } else { Place::Front(at) }
}
