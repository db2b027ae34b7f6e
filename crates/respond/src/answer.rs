//! Answering findings from a disposition.

use std::time::Duration;

use drover_cursor::CursorFile;
use drover_facts::{PrFacts, PrState};
use drover_forge::Scope;
use drover_review::{
    AnswerPlan, Commit, Disposition, FindingVerdict, PlanError, Policy, Resolving,
};

use crate::conversation::{expect_no_draft, gap};
use crate::delivery;
use crate::error::RespondError;
use crate::races::is_forestalled;
use crate::receipt::{Posted, Receipt, Replied};
use crate::responder::Responder;
use crate::turn::Turn;

/// The pauses in which a forge may catch up with a push.
const CATCH_UP: [u64; 5] = [250, 500, 1_000, 2_000, 4_000];

impl Responder<'_> {
    /// Answers the findings of `facts`: `Left undone`, a reply on each thread, one comment for the
    /// findings with no thread, then one batched resolve. A second call writes nothing.
    ///
    /// Pass the facts that the rows were decided on: what a reviewer has written since stays
    /// unanswered, and its thread open. Fixes are looked for in the live head.
    ///
    /// An error means that nothing was written. Later failures are in the receipt.
    pub fn answer(
        &self,
        facts: &PrFacts,
        policy: &Policy,
        rows: &[Disposition],
        resolving: Resolving,
        dry_run: bool,
    ) -> Result<Receipt, RespondError> {
        let _reserved =
            (!dry_run).then(|| CursorFile::reserve(&self.cursors, facts.number)).transpose()?;
        let turn = (!dry_run).then(|| Turn::take(self, facts.number)).transpose()?;
        let has_fix = rows
            .iter()
            .any(|row| matches!(row.verdict, FindingVerdict::Fixed | FindingVerdict::Upgraded));
        let live = self.read_live(facts, has_fix)?;
        turn.iter().try_for_each(|turn| turn.expect_current(&live))?;
        let commits = if has_fix { self.forge.pull_commits(&live)? } else { Vec::new() };
        let commits: Vec<Commit> = commits
            .into_iter()
            .map(|commit| Commit::new(commit.sha, commit.committed_at))
            .collect();

        let mut judged = facts.clone();
        judged.head_sha.clone_from(&live.head_sha);
        judged.body.clone_from(&live.body);
        let plan = AnswerPlan::new(&judged, policy, rows, &commits, resolving)?;
        let mut receipt = Receipt {
            number: facts.number,
            head_sha: live.head_sha.clone(),
            dry_run,
            kept_open: plan.kept_open.clone(),
            gate_failures: plan.gate_failures.clone(),
            unaddressed: plan.unaddressed.clone(),
            ..Receipt::default()
        };
        match turn {
            Some(turn) if is_forestalled(&turn, (facts, &live), &plan) => {
                return Err(RespondError::Forestalled);
            }
            Some(turn) => delivery::deliver(self, turn, (facts, &live), &plan, &mut receipt),
            None => rehearse(plan, &mut receipt),
        }
        Ok(receipt)
    }

    fn read_live(&self, facts: &PrFacts, needs_head: bool) -> Result<PrFacts, RespondError> {
        let read = || self.forge.pull_request(facts.number, Scope::Conversation);
        let mut live = read()?;
        for pause in CATCH_UP {
            let trails = live.branch_sha.is_some() && live.branch_sha != live.head_sha;
            if !(needs_head && trails && live.state == PrState::Open) {
                break;
            }
            self.clock.sleep(Duration::from_millis(pause));
            live = read()?;
        }
        expect_no_draft(&live)?;
        match gap(&live) {
            Some(gap) => Err(PlanError::Incomplete(gap.to_owned()).into()),
            None => Ok(live),
        }
    }
}

fn rehearse(plan: AnswerPlan, receipt: &mut Receipt) {
    let unsent = |body| Posted { url: None, body: Some(body) };
    let replies = plan.replies.into_iter().map(|reply| Replied {
        dedup_key: reply.dedup_key,
        thread_node_id: reply.thread_node_id,
        post: unsent(reply.body),
    });
    receipt.replied = replies.collect();
    receipt.comment = plan.comment.map(unsent);
    receipt.left_undone = plan.body.is_some();
    receipt.resolved = plan.resolve;
}
