//! The steps that the loop can take.

use drover_facts::{Sha, counted};
use drover_review::{Disposition, Finding, Occasion};

use crate::brief::BriefKind;
use crate::stop::Stop;

/// What the loop does next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LoopStep {
    /// Call the fixer.
    Fix(Task),
    /// Push the unfinished round's commit, if the branch is still at `from`.
    Push {
        /// The head that the round started from.
        from: Sha,
        /// The head that it made.
        commit: Sha,
    },
    /// Reply and resolve for the unfinished round.
    Answer,
    /// Resolve the threads whose bot has withdrawn its finding.
    Resolve(Vec<Disposition>),
    /// Resolve these threads of a walkthrough, since the base may want none open.
    Fold(Vec<String>),
    /// Ask this reviewer again, or go on without it.
    Ask(String, Occasion),
    /// Start the failed jobs again.
    Rerun,
    /// Post this text under this topic, which starts the hosted CI.
    Trigger(String, String),
    /// Take it out of the merge queue, since a person holds it.
    Dequeue,
    /// Take the base in, since its checks cannot pass before that.
    Update,
    /// Nothing holds it but the merge itself, or being behind: apply the authority.
    Land,
    /// It has merged: clear its branches away.
    CloseOut,
    /// The forge has yet to show a push. A red check is still the old head's, and counts for nothing.
    Settle,
    /// Time may bring news.
    Wait,
    /// There is work, and this run may not do it.
    HandOver(Task),
    /// The loop has nothing left to do or to wait for.
    HandOff,
    /// A guard stops it.
    Stop(Stop),
}

/// The work of one round.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Task {
    /// What it is chiefly about.
    pub kind: BriefKind,
    /// The findings to fix or answer.
    pub findings: Vec<Finding>,
    /// The names of the failed checks.
    pub failing: Vec<String>,
}

impl LoopStep {
    /// What it would write, as the end of a sentence.
    pub(crate) fn action(&self) -> Option<String> {
        Some(match self {
            Self::Fix(task) => task.to_string(),
            Self::Push { commit, .. } => format!("push {}", commit.short()),
            Self::Resolve(_) => "resolve the withdrawn findings".to_owned(),
            Self::Fold(_) => "resolve the walkthrough's threads".to_owned(),
            Self::Update => "bring it up to date".to_owned(),
            Self::Rerun => "start the failed jobs again".to_owned(),
            Self::Trigger(..) => "ask for the hosted CI".to_owned(),
            Self::Dequeue => "take it out of the merge queue".to_owned(),
            Self::Answer => "answer the last round's findings".to_owned(),
            Self::Ask(name, _) => format!("ask {name} again, or go on without it"),
            _ => return None,
        })
    }
}

impl std::fmt::Display for Task {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.kind == BriefKind::Conflict {
            return formatter.write_str("resolve the conflict");
        }
        let parts = [(self.failing.len(), "failed check"), (self.findings.len(), "finding")];
        let parts = parts.into_iter().filter(|(count, _)| *count > 0);
        let parts: Vec<_> = parts.map(|(count, noun)| counted(count, noun)).collect();
        write!(formatter, "fix {}", parts.join(" and "))
    }
}
