//! What a run reports of one pull request.

use drover_classify::{Needs, Readiness};
use drover_facts::{Sha, counted};
use drover_gate::Authority;
use drover_review::FindingVerdict;
use drover_worktree::teardown::TeardownReport;
use schemars::JsonSchema;
use serde::Serialize;

use crate::authority::EligibilityReport;
use crate::brief::Brief;
use crate::coordinate::{Declaration, Emission};
use crate::fix::Fix;
use crate::reading::Reading;
use crate::record::Record;
use crate::round::{Round, Row, Stage};
use crate::stop::Stop;

/// A readiness answer whose state, next step and action are the loop's, with its summary.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct LoopReport {
    /// The last reading.
    #[serde(flatten)]
    pub readiness: Readiness,
    /// Who must act next; `None` when it is merged, or ready with nothing asked of anybody.
    pub needs: Option<Needs>,
    /// What was done.
    #[serde(rename = "report")]
    pub summary: LoopSummary,
}

/// What the loop has done on a pull request, in this run and earlier ones.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct LoopSummary {
    /// How often the fixer has been called.
    pub rounds: usize,
    /// How many of this run's rounds made commits that passed the guards and the verify command.
    pub verified: usize,
    /// The time and cost of each round.
    pub spending: Vec<Spending>,
    /// Why the fixer's model did not answer, if that is what ended the run.
    pub model_fault: Option<String>,
    /// The findings that were fixed, by file.
    pub fixes: Vec<Row>,
    /// The findings that were pushed back or deferred, by reviewer.
    pub left: Vec<Row>,
    /// The pushed-back and upgraded rows, from which a team can teach its reviewers.
    pub lessons: Vec<Row>,
    /// The reviewers that it went on without.
    pub dropped_reviewers: Vec<String>,
    /// How many threads are resolved, and how many are not.
    pub threads: Threads,
    /// The guard that stopped it.
    pub stop: Option<Stop>,
    /// The work that it was not able to do.
    pub brief: Option<Brief>,
    /// Whether it could merge.
    pub authority: Authority,
    /// Why it could or could not merge with no person.
    pub eligibility: Option<EligibilityReport>,
    /// The comment with which a maintainer would clear the gates.
    pub decision_comment: Option<String>,
    /// The page of this diff's walkthrough.
    pub walkthrough: Option<String>,
    /// The merge, once there is one.
    pub merge: Option<Merge>,
    /// The `coordination:` line, in a coordinated run.
    pub coordination: Option<Declaration>,
    /// How each event's emission went.
    pub events: Vec<String>,
    /// Anything else worth knowing. It may quote the forge.
    pub notes: Vec<String>,
}

/// What one round took.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
pub struct Spending {
    /// Its time, if it was recorded.
    pub seconds: Option<u64>,
    /// Its cost, if the fixer said.
    pub cost_usd: Option<f64>,
}

/// A count of threads.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Threads {
    /// Those that are resolved.
    pub resolved: usize,
    /// The others.
    pub unresolved: usize,
}

/// A merge, and the clean-up after it.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Merge {
    /// The commit on the base.
    pub commit_sha: Option<Sha>,
    /// What became of the local branch and worktrees.
    pub teardown: Option<TeardownReport>,
}

impl LoopSummary {
    pub(crate) fn note_fix(&mut self, fix: &Fix) {
        let note = match (&fix.commit, &fix.verified_with) {
            (None, _) => return,
            (_, Some(command)) => format!("verified with `{command}`"),
            (_, None) => {
                "only CI has tested the fixer's commits; pass --verify to test them before a push"
                    .to_owned()
            }
        };
        self.verified += usize::from(fix.verified_with.is_some());
        self.note(note);
    }

    pub(crate) fn note(&mut self, note: String) {
        add_once(&mut self.notes, note);
    }

    pub(crate) fn note_event(&mut self, emission: &Emission) {
        add_once(&mut self.events, emission.to_string());
    }

    pub(crate) fn with_history(mut self, record: &Record, reading: Option<&Reading>) -> Self {
        let done = record.rounds().iter().filter(|round| round.stage == Stage::Done);
        let rows = done.flat_map(|round| &round.rows);
        let those = |wanted: &[FindingVerdict]| -> Vec<Row> {
            rows.clone().filter(|row| wanted.contains(&row.verdict)).cloned().collect()
        };
        self.rounds = record.rounds().len();
        let spending =
            |round: &Round| Spending { seconds: round.seconds, cost_usd: round.cost_usd };
        self.spending = record.rounds().iter().map(spending).collect();
        self.fixes = those(&[FindingVerdict::Fixed, FindingVerdict::Upgraded]);
        self.fixes.sort_by(|a, b| a.path.cmp(&b.path));
        self.left = those(&[FindingVerdict::PushedBack, FindingVerdict::Deferred]);
        self.left.sort_by(|a, b| a.reviewer.cmp(&b.reviewer));
        self.lessons = those(&[FindingVerdict::PushedBack, FindingVerdict::Upgraded]);
        if let Some(reading) = reading {
            let (facts, readiness) = (&reading.facts, &reading.readiness);
            // A person's remark holds nothing, so no blocker would speak of it.
            let remarks = reading.work().len();
            if remarks > 0 && (readiness.ready || self.merge.is_some()) {
                let remarks = counted(remarks, "remark");
                self.notes
                    .push(format!("{remarks} left unanswered; see pr-feedback {}", facts.number));
            }
            self.dropped_reviewers =
                readiness.dropped_reviewers().map(|it| it.name.clone()).collect();
            let resolved = facts.threads.seen().iter().filter(|it| it.is_resolved).count();
            self.threads = Threads { resolved, unresolved: facts.threads.seen().len() - resolved };
        }
        self
    }
}

fn add_once(lines: &mut Vec<String>, line: String) {
    if !lines.contains(&line) {
        lines.push(line);
    }
}
