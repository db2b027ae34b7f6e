//! Blockers from the forge's own view: what it would refuse.

use chrono::TimeDelta;
use drover_facts::{CheckSource, MergeState};

use super::assessment::Assessment;
use super::blocker::{Blocker, Code};
use crate::checks::{CheckReading, Outcome};
use crate::wording::listed;

/// How long after the last check has passed the forge may still say that it is blocked.
const LAG: TimeDelta = TimeDelta::minutes(2);

impl Assessment<'_> {
    pub(super) fn judge_refusals(&mut self) {
        let (facts, base) = (self.facts, &self.facts.base_ref);
        if facts.viewer_can_merge == Some(false) {
            let detail = format!("this token may not merge into {base}");
            let remedy = format!(
                "Have it merged by somebody who may, or let this account merge into {base}"
            );
            self.blockers.push(Blocker::person(Code::Protection, detail, remedy).external());
        }
        for refusal in &facts.merge_refusals {
            let remedy = format!("Meet that rule of {base}, or have it changed");
            self.blockers
                .push(Blocker::person(Code::Protection, refusal, remedy).at(Some(&facts.url)));
        }
    }

    pub(super) fn judge_merge_state(&mut self, checks: &CheckReading) {
        let facts = self.facts;
        let Some(state) = &facts.merge_state_status else { return };
        let is_clean = matches!(state, MergeState::Clean | MergeState::HasHooks);
        let is_unexplained = self.blockers.iter().all(|blocker| blocker.code == Code::Behind);
        let has_unpassed =
            checks.checks.iter().any(|it| !it.waived && it.outcome != Outcome::Passed);
        let checks_explain = has_unpassed || checks.gap.is_some();

        if facts.checks.source != CheckSource::Rollup {
            self.notes.push("checks were read from workflow runs and statuses alone".to_owned());
            // The update that the forge asks for brings a new answer.
            let awaits_update = *state == MergeState::Behind && self.has(Code::Behind);
            if !is_clean && !checks_explain && !awaits_update {
                let detail =
                    format!("the token may not read check runs, and the forge says {state}");
                let remedy = "Ask again, or use a token that may read checks";
                let blocker = Blocker::wait(Code::ChecksUnknown, detail, remedy);
                self.blockers.push(match is_unexplained {
                    true => {
                        self.unless_overdue(blocker, checks, "Use a token that may read checks")
                    }
                    false => blocker,
                });
            }
        } else if *state == MergeState::Unstable && !checks_explain && !checks.set_aside_unpassed {
            let detail = "the forge says that a check has not passed, and lists none";
            let blocker = Blocker::wait(Code::ChecksUnknown, detail, "Ask again shortly");
            let remedy = "Look in the pull request's merge box for that check";
            self.blockers.push(self.unless_overdue(blocker, checks, remedy));
        } else if *state == MergeState::Blocked && is_unexplained && facts.queue_entry.is_none() {
            self.blockers.push(self.unmet_rule(checks));
        }
    }

    fn unmet_rule(&self, checks: &CheckReading) -> Blocker {
        let (facts, base) = (self.facts, &self.facts.base_ref);
        let last_check = checks.checks.iter().filter_map(|check| check.since).max();
        if last_check.is_some_and(|at| (self.now - at).abs() < LAG) {
            let detail = "the checks have just passed, and the forge still says that it is blocked";
            return Blocker::wait(Code::MergeabilityUnknown, detail, "Ask again shortly");
        }
        let detail = match listed(facts.rules.seen().other_rules.iter().map(String::as_str)) {
            rules if rules.is_empty() => {
                format!("a rule on {base} is unmet, and the forge does not say which")
            }
            rules => format!("a rule on {base} is unmet; it has these: {rules}"),
        };
        let remedy = "Look in the pull request's merge box for the unmet rule";
        Blocker::person(Code::Protection, detail, remedy).at(Some(&facts.url))
    }
}
