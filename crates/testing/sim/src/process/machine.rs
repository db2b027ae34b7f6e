//! What a program's own machine gives it: the clock, a fixer and git.

use std::time::Duration;

use drover_autopilot::{Attempt, Brief, BriefKind, Fix, Fixer, Guard, Push, Stop};
use drover_facts::{Clock, PrFacts, PrNumber, Sha, SquashedParent, Time};
use drover_review::{Disposition, Finding, FindingVerdict};
use drover_shepherd::{StackGit, TakenIn};

use super::steps::{Process, Route};
use crate::dice::Dice;
use crate::event::Conclusion;
use crate::stage::Made;
use crate::world::truth::DEFERRAL;
use crate::world::{Id, commit_of, points, sha, tag};

const FIXING_TIME: Duration = Duration::from_secs(20);

impl Clock for Process {
    fn now(&self) -> Time {
        self.stage.state().world.now
    }

    fn sleep(&self, duration: Duration) {
        if !duration.is_zero() {
            self.step("sleep", Duration::from_secs_f64(duration.as_secs_f64().ceil()), false);
        }
    }
}

impl Fixer for Process {
    fn fix(&self, _: &PrFacts, brief: &Brief) -> Attempt {
        let (number, head) = (brief.number.0, commit_of(&brief.head_sha));
        let commit = {
            let state = &mut *self.stage.state();
            let pull = state.world.pull(number);
            // The real one asks git for the tip before it calls the fixer.
            if pull.branch != Some(head) {
                return Err(moved()).into();
            }
            let given: Vec<Id> = brief.findings.iter().flat_map(points_of).collect();
            state.oracle.on_fix(self.runner, pull, &given);
            state.tally.rounds += 1;
            state.world.new_id()
        };
        self.step("fix", FIXING_TIME, false);
        let ledger: Vec<_> = brief.findings.iter().map(|it| dispose(it, commit)).collect();
        if brief.kind == BriefKind::Review && ledger.iter().all(|row| row.commit_sha.is_none()) {
            return Ok(Fix { ledger, ..Default::default() }).into();
        }
        let breaks = Dice(commit.into()).below(8) == 0;
        let tests = if breaks { Conclusion::Failure } else { Conclusion::Success };
        let made = Made { tests, merges_base: brief.kind == BriefKind::Conflict };
        self.stage.state().made.insert((self.runner.machine, commit), made);
        Ok(Fix { commit: Some(sha(commit)), ledger, ..Default::default() }).into()
    }

    fn push(&self, facts: &PrFacts, from: &Sha, commit: &Sha) -> Result<Push, Stop> {
        let (number, from, commit) = (facts.number.0, commit_of(from), commit_of(commit));
        let pushed = self.send_to(number, "push", Route::Git, |state, _| {
            let tip = state.world.pull(number).branch;
            match state.made.get(&(self.runner.machine, commit)).copied() {
                _ if tip == Some(commit) => {}
                None => return Ok(Push::NotHere),
                Some(_) if tip != Some(from) => return Err(moved()),
                Some(Made { tests, merges_base }) => {
                    let base = merges_base.then(|| state.world.base_tip(number));
                    state.world.push(number, commit, base, tests);
                }
            }
            Ok(Push::Done)
        });
        pushed.unwrap_or_else(|error| Err(Stop::new(Guard::GitFailed, error.to_string())))
    }

    /// A commit that passed the guards outlives its worktree, under a ref.
    fn clear(&self, _: PrNumber) {}
}

impl StackGit for Process {
    /// A tree here is a set of changes, in which nothing is ever undone.
    fn take_in(&self, child: &PrFacts, _: &SquashedParent) -> TakenIn {
        match self.stage.state().world.pull(child.number.0).conflicts {
            true => TakenIn::Conflict(vec!["src/worker.rs".to_owned()]),
            false => TakenIn::PlainMergeWillDo,
        }
    }
}

fn moved() -> Stop {
    Stop::new(Guard::AnotherWriter, "somebody else moved the branch")
}

/// The reviewers' points that a brief shows in one finding.
fn points_of(finding: &Finding) -> Vec<Id> {
    let replies = finding.dups.iter().flat_map(|dup| &dup.replies).chain(&finding.replies);
    let texts = (replies.filter(|reply| !reply.ours).map(|reply| &reply.body))
        .chain(finding.dups.iter().filter_map(|dup| dup.body.as_ref()))
        .chain([&finding.body]);
    texts.flat_map(|text| points(text)).collect()
}

/// Like a model, it may decide and word the same finding differently each time.
fn dispose(finding: &Finding, commit: Id) -> Disposition {
    let points = points_of(finding);
    let (verdict, words) = match Dice((commit + points.iter().sum::<Id>()).into()).below(6) {
        0..3 => (FindingVerdict::Fixed, "Done."),
        3..5 => (FindingVerdict::PushedBack, "Dropping it closes it."),
        _ => (FindingVerdict::Deferred, DEFERRAL),
    };
    let tags: String = points.into_iter().map(tag).collect();
    let mut row = Disposition::new(&finding.dedup_key, verdict);
    row.commit_sha = (verdict == FindingVerdict::Fixed).then(|| sha(commit).to_string());
    row.reply_draft = Some(format!("{words} Take {commit}, on {tags}."));
    row
}
