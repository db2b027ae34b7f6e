//! Blockers from the pull requests beneath this one.

use drover_facts::{Layer, PrFacts, PrState};

use super::assessment::Assessment;
use super::blocker::{Blocker, Code};
use super::reviews::APPROVAL_GRACE;
use crate::checks::GRACE;

/// Why a pull request's place in a stack keeps it from merging.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StackHold<'a> {
    /// Whether it is stacked could not be read.
    Unknown,
    /// This layer beneath it was closed without a merge.
    LowerClosed(&'a Layer),
    /// This, the lowest open layer beneath it, must merge first.
    LowerOpen(&'a Layer),
    /// It is in a native stack, and the base has a merge queue.
    UnderQueue,
    /// Its base is the branch of this merged pull request, where a merge would land nowhere.
    ParentMerged(&'a Layer),
}

/// What its place in a stack says against merging a pull request, if anything.
pub fn stack_hold(facts: &PrFacts) -> Option<StackHold<'_>> {
    let Some(stack) = facts.stack.known() else { return Some(StackHold::Unknown) };
    let lowest = |state| stack.below.iter().find(|layer| layer.state == state);
    let merged_parent = stack.below.last().filter(|parent| parent.head_ref == facts.base_ref);
    (lowest(PrState::Closed).map(StackHold::LowerClosed))
        .or(lowest(PrState::Open).map(StackHold::LowerOpen))
        .or((stack.native.is_some() && facts.has_merge_queue).then_some(StackHold::UnderQueue))
        .or(merged_parent.map(StackHold::ParentMerged))
}

impl Assessment<'_> {
    pub(super) fn judge_stack(&mut self) {
        let (facts, now) = (self.facts, self.now);
        // Its base is the layer beneath, so work on that layer counts as movement.
        let since = facts.updated_at.max(facts.base_committed_at);
        self.blockers.extend(stack_hold(facts).and_then(|hold| match hold {
            StackHold::Unknown => Blocker::unread(Code::Stack, "the stack", &facts.stack),
            StackHold::LowerClosed(Layer { number, .. }) => Some(Blocker::person(
                Code::Stack,
                format!("it stands on #{number}, which was closed without a merge"),
                format!("Reopen #{number}, or give this pull request another base"),
            )),
            StackHold::LowerOpen(Layer { number, .. }) => {
                let detail = format!("it stands on #{number}, which is open");
                let blocker =
                    Blocker::wait_for_others(Code::Stack, detail, format!("Merge #{number} first"));
                let remedy =
                    format!("Get #{number} merged, or give this pull request another base");
                Some(blocker.external().overdue_after(APPROVAL_GRACE, since, now, &remedy))
            }
            StackHold::UnderQueue => Some(Blocker::person(
                Code::Stack,
                "it is in a native stack, and the base has a merge queue",
                "Merge the stack from its page",
            )),
            StackHold::ParentMerged(Layer { number, .. }) => {
                let detail = format!("its base is the branch of #{number}, which has merged");
                let remedy = format!("Retarget it to the base of #{number}, as pr-merge does");
                let blocker = Blocker::wait(Code::Stack, detail, &remedy).cured_by_update();
                Some(blocker.overdue_after(GRACE, since, now, &remedy))
            }
        }));
    }
}
