//! What a program's own machine gives it: the clock, the policy, a fixer and git.

use std::time::Duration;

use drover_autopilot::{
    Brief, BriefKind, CheckFailure, Fix, Fixer, Guard, Host, LoopPolicy, Push, Reading, Stop,
};
use drover_facts::{Check, CheckState, Clock, PrFacts, PrNumber, Sha, Time, build};
use drover_gate::Authority;
use drover_review::{Disposition, Finding, FindingVerdict, Policy, Trust};
use drover_worktree::teardown::TeardownReport;
use serde_json::json;

use super::{Process, Route};
use crate::oracle::truth::DEFERRAL;
use crate::seed::Dice;
use crate::stage::Made;
use crate::world::{BOT, Id, commit_of, points, sha, tag};
use crate::{Conclusion, Sabotage};

const FIXING_TIME: Duration = Duration::from_secs(20);

impl Clock for Process<'_> {
    fn now(&self) -> Time {
        self.stage.state().world.now
    }

    fn sleep(&self, duration: Duration) {
        if !duration.is_zero() {
            self.step("sleep", Duration::from_secs_f64(duration.as_secs_f64().ceil()), false);
        }
    }
}

impl Host for Process<'_> {
    fn terms(&self, facts: &mut PrFacts) -> Result<LoopPolicy, String> {
        let trust = Trust { bots: vec![BOT.to_owned()], ..Default::default() };
        let eligibility = json!({
            "thresholds": {"max_commits": 200},
            "threshold_relaxation": {"rationale": "A long history has many pushes."},
        });
        let mut terms = LoopPolicy {
            authority: Authority::Auto,
            eligibility: serde_json::from_value(eligibility).map_err(|it| it.to_string())?,
            ..Default::default()
        };
        terms.gate.review = Policy::default().with_trust(trust).map_err(|it| it.to_string())?;
        match self.stage.state().world.sabotage {
            Some(Sabotage::WaiveChecks) => terms.gate.checks.ignore.push("*".into()),
            Some(Sabotage::InventFailure) => (facts.checks.rows.seen_mut())
                .push(build!(Check { name: "audit".into(), state: CheckState::Failure })),
            _ => {}
        }
        Ok(terms)
    }

    fn failures(&self, _: &Reading, names: &[String]) -> Vec<CheckFailure> {
        names.iter().map(|name| CheckFailure { name: name.clone(), ..Default::default() }).collect()
    }

    fn tear_down(&self, facts: &PrFacts) -> Option<TeardownReport> {
        let state = &mut *self.stage.state();
        state.oracle.on_teardown(state.world.pull(facts.number.0));
        None
    }

    fn progress(&self, number: PrNumber, news: &str) {
        self.stage.state().note(format_args!("  #{number}: {news}"));
    }
}

impl Fixer for Process<'_> {
    fn fix(&self, _: &PrFacts, brief: &Brief) -> drover_autopilot::Attempt {
        let (number, head) = (brief.number.0, commit_of(&brief.head_sha));
        let commit = {
            let state = &mut *self.stage.state();
            let pull = state.world.pull(number);
            // The real workshop asks git for the tip before it calls the fixer.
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
        let pushed = self.send("push", Route::Git, |state, _| {
            let tip = state.world.pull(number).branch;
            match state.made.get(&(self.runner.machine, commit)).copied() {
                _ if tip == Some(commit) => {}
                None => return Ok(Push::NotHere),
                Some(_) if tip != Some(from) => return Err(moved()),
                Some(Made { tests, merges_base }) => {
                    let pull = state.world.push(number, commit, tests);
                    if merges_base {
                        (pull.conflicts, pull.behind) = (false, 0);
                    }
                }
            }
            Ok(Push::Done)
        });
        pushed.unwrap_or_else(|error| Err(Stop::new(Guard::GitFailed, error.to_string())))
    }

    /// A commit that passed the guards outlives its worktree, under a ref.
    fn clear(&self, _: PrNumber) {}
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
