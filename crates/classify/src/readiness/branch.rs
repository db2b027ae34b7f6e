//! Blockers from the branch itself, and from the forge's own view of it.

use chrono::TimeDelta;
use drover_facts::{CheckSource, MergeState, Mergeable};

use super::assessment::Assessment;
use super::blocker::{Blocker, Code};
use crate::checks::{CheckReading, GRACE, Outcome};
use crate::verdict::has_conflict;
use crate::wording::counted;

/// How long after a push to the base the forge may take to work out mergeability again.
const RECOMPUTING: TimeDelta = TimeDelta::hours(1);

impl Assessment<'_> {
    /// How the head differs from the one that the caller expects, if it does.
    pub(super) fn unexpected_head(&self) -> Option<String> {
        let head = self.facts.head_sha.clone().unwrap_or_default();
        let expected = self.options.expected_head.as_ref()?;
        (!head.as_str().starts_with(expected.as_str()))
            .then(|| format!("the head is {}, not {}", head.short(), expected.short()))
    }

    pub(super) fn judge_head(&mut self) {
        let facts = self.facts;
        let head = facts.head_sha.clone().unwrap_or_default();
        // A push that the forge has yet to notice moves the tip and nothing else.
        let since = facts.updated_at.max(facts.branch_committed_at);
        if let Some(detail) = self.unexpected_head() {
            let blocker = Blocker::wait(Code::HeadMoved, detail, "Judge the new head afresh");
            let remedy = "Push the expected commit, or judge the head that is there";
            self.blockers.push(blocker.overdue_after(GRACE, since, self.now, remedy));
        } else if let Some(tip) = facts.branch_sha.as_ref().filter(|tip| **tip != head) {
            let detail = format!(
                "the branch is at {} and the forge still shows {}",
                tip.short(),
                head.short()
            );
            let blocker =
                Blocker::wait(Code::HeadMoved, detail, "Wait for the forge to notice the push");
            let remedy = "Push again, or close and reopen it, so that the forge notices";
            self.blockers.push(blocker.external().overdue_after(GRACE, since, self.now, remedy));
        }
        self.blockers.extend(Blocker::unread(Code::Incomplete, "sdlc.yaml", &facts.policy));
    }

    pub(super) fn judge_branch(&mut self) {
        let facts = self.facts;
        let (state, base) = (facts.merge_state_status.as_ref(), &facts.base_ref);
        if facts.is_draft || state == Some(&MergeState::Draft) {
            let remedy = "Mark it ready for review";
            self.blockers.push(Blocker::person(Code::Draft, "it is a draft", remedy));
        }
        if has_conflict(facts) {
            let detail = format!("{} conflicts with {base}", facts.head_ref);
            let remedy = "Merge the base in and resolve the conflicts";
            self.blockers.push(Blocker::work(Code::Conflicts, detail, remedy));
        } else if let Some(MergeState::Other(word)) = state {
            let detail = format!("the merge state `{word}` is not one that Drover knows");
            let blocker = Blocker::wait(Code::MergeabilityUnknown, detail, "Ask again shortly");
            let remedy = "Look in the pull request's merge box, and upgrade Drover";
            self.blockers.push(blocker.overdue_after(GRACE, facts.updated_at, self.now, remedy));
        } else if facts.mergeable != Mergeable::Mergeable || state == Some(&MergeState::Unknown) {
            let detail = "the forge has not said whether it can merge";
            let blocker = Blocker::wait(Code::MergeabilityUnknown, detail, "Ask again shortly");
            // Every push to the base makes it unknown again, and then its age proves nothing.
            let is_fresh = facts.base_committed_at.is_some_and(|at| self.now - at < RECOMPUTING);
            let since = facts.updated_at.max(facts.branch_committed_at).filter(|_| !is_fresh);
            let remedy = "Look in the pull request's merge box, or merge the base in";
            self.blockers.push(blocker.external().overdue_after(GRACE, since, self.now, remedy));
        }

        // A queue tests each entry against the current base.
        if facts.has_merge_queue {
            return;
        }
        let forge_insists = state == Some(&MergeState::Behind);
        let behind = |detail| {
            Blocker::work(Code::Behind, detail, "Update the branch, as pr-merge does")
                .cured_by_update()
        };
        match facts.behind {
            Some(count @ 1..) => {
                let detail = format!("{} behind {base}", counted(count as usize, "commit"));
                match forge_insists || !self.options.allow_behind {
                    true => self.blockers.push(behind(detail)),
                    false => self.notes.push(format!("{detail}, which is allowed")),
                }
            }
            _ if forge_insists => self.blockers.push(behind(format!("behind {base}"))),
            None => self.notes.push(format!("how far it is behind {base} is not known")),
            Some(0) => {}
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
            if !is_clean && !checks_explain {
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
            let detail =
                format!("a rule on {} is unmet, and the forge does not say which", facts.base_ref);
            let remedy = "Look in the pull request's merge box for the unmet rule";
            self.blockers
                .push(Blocker::person(Code::Protection, detail, remedy).at(Some(&facts.url)));
        }
    }
}
