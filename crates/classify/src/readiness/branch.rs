//! Blockers from the branch itself.

use chrono::TimeDelta;
use drover_facts::{MergeState, Mergeable, PrFacts, Sha, counted};

use super::assessment::Assessment;
use super::blocker::{Blocker, Code};
use crate::checks::{BaseFault, CheckReading, GRACE};
use crate::verdict::has_conflict;

/// How long after a push to the base the forge may take to work out mergeability again.
const RECOMPUTING: TimeDelta = TimeDelta::hours(1);
const UPDATE: &str = "Update the branch, as pr-merge does";

impl Assessment<'_> {
    pub(super) fn judge_head(&mut self) {
        let facts = self.facts;
        let head = facts.head_sha.clone().unwrap_or_default();
        // A push that the forge has yet to notice moves the tip and nothing else.
        let since = facts.updated_at.max(facts.branch_committed_at);
        if let Some(detail) = unexpected_head(facts, self.options.expected_head.as_ref()) {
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
        self.blockers.extend(Blocker::unread(
            Code::Incomplete,
            "its own sdlc.yaml",
            &facts.head_policy,
        ));
    }

    pub(super) fn judge_branch(&mut self, checks: &CheckReading) {
        let facts = self.facts;
        let (state, base) = (facts.merge_state_status.as_ref(), &facts.base_ref);
        if facts.is_draft || state == Some(&MergeState::Draft) {
            let remedy = "Mark it ready for review";
            self.blockers.push(Blocker::person(Code::Draft, "it is a draft", remedy));
        }
        // The forge takes the parent's change for this one's, so its word on conflicts is worthless.
        if let Some(parent) = facts.stack.seen().squashed.first() {
            let detail = format!(
                "it must take in {base}, where #{} landed without its commits",
                parent.number
            );
            let remedy = "Run pr-merge, since a plain merge of the base could undo part of it";
            return self
                .blockers
                .push(Blocker::work(Code::Behind, detail, remedy).cured_by_update());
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

        self.judge_drift(checks);
    }

    fn judge_drift(&mut self, checks: &CheckReading) {
        let (facts, base) = (self.facts, &self.facts.base_ref);
        let detail = match facts.behind {
            Some(count @ 1..) => format!("{} behind {base}", counted(count, "commit")),
            _ => format!("behind {base}"),
        };
        let is_behind = facts.behind > Some(0);
        // A queue tests each entry against the current base.
        let is_direct = !facts.has_merge_queue;
        let forge_insists = is_direct && facts.merge_state_status == Some(MergeState::Behind);
        let is_base_red = checks.base_faults.iter().any(|(_, fault)| *fault != BaseFault::Mended);
        let blocker = match self.stale_runs(checks).filter(|_| is_behind) {
            Some(why) => Blocker::work(Code::Behind, format!("{detail}, and {why}"), UPDATE),
            None if forge_insists || (is_behind && is_direct && !self.options.allow_behind) => {
                Blocker::work(Code::Behind, detail, UPDATE)
            }
            None if is_behind && is_direct => {
                return self.notes.push(format!("{detail}, which is allowed"));
            }
            None if facts.behind.is_none() && is_direct => {
                return self.notes.push(format!("how far it is behind {base} is not known"));
            }
            None => return,
        };
        // Taking in a red base cures nothing.
        let waiting =
            Blocker::wait(Code::Behind, &blocker.detail, format!("Wait until {base} is green"));
        self.blockers.push(if is_base_red { waiting } else { blocker }.cured_by_update());
    }
}

/// How the head differs from the one that the caller expects, if it does.
pub fn unexpected_head(facts: &PrFacts, expected: Option<&Sha>) -> Option<String> {
    let (head, expected) = (facts.head_sha.clone().unwrap_or_default(), expected?);
    (!head.starts_with(expected))
        .then(|| format!("the head is {}, not {}", head.short(), expected.short()))
}
