//! Whether what is waited for has happened, or never will.

use drover_classify::{Code, FinalState, Needs, Readiness};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// While one of these holds, more is to come from the checks.
const UNFINISHED: [Code; 4] =
    [Code::ChecksPending, Code::ChecksMissing, Code::ChecksUnknown, Code::HeadMoved];

/// What to wait for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Until {
    /// Every check of the head has finished, whatever its colour.
    Checks,
    /// It has merged.
    Merged,
    /// Its [`Snapshot`](crate::Snapshot) differs from the first one.
    #[default]
    Change,
}

/// Where one pull request stands in a wait.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(tag = "outcome", content = "reason", rename_all = "snake_case")]
pub enum Standing {
    /// It may yet happen.
    #[default]
    Waiting,
    /// It has happened.
    Happened,
    /// It cannot happen until someone acts, for this reason.
    Impossible(String),
}

impl Until {
    /// Judges one reading. `ejection` says why it has left the merge queue, if it has.
    ///
    /// One reading shows no change, so [`Change`](Self::Change) is settled here only for a pull
    /// request that has ended or, with `fail_fast`, that needs work already.
    pub fn judge(self, readiness: &Readiness, ejection: Option<&str>, fail_fast: bool) -> Standing {
        let reason = |codes: &[Code], needs: Needs| {
            let mut blockers = readiness.blockers.iter();
            let blocker = blockers.find(|it| codes.contains(&it.code) && it.needs == needs)?;
            Some(format!("{}: {}", blocker.code, blocker.detail))
        };
        let red = reason(&[Code::ChecksFailed], Needs::Work).filter(|_| fail_fast);
        let conflict = reason(&[Code::Conflicts], Needs::Work);
        let obstacle = match (readiness.state, self) {
            (FinalState::Merged, _) => return Standing::Happened,
            (FinalState::Closed, _) => Some("closed without merge".to_owned()),
            (_, Self::Merged) => ejection.map(str::to_owned).or(conflict).or(red),
            (_, Self::Change) if fail_fast => {
                let work = readiness.blockers.iter().find(|it| it.needs == Needs::Work);
                work.and_then(|work| reason(&[work.code], Needs::Work))
            }
            (_, Self::Change) => None,
            (_, Self::Checks) if red.is_some() => red,
            (_, Self::Checks) if reason(&[Code::ChecksPending], Needs::Wait).is_some() => None,
            (_, Self::Checks) => {
                // A forge starts no checks on a merge that it cannot make.
                let obstacle = (conflict.filter(|_| readiness.has(Code::ChecksMissing)))
                    .or(reason(&[Code::ChecksBlocked], Needs::Person))
                    .or(reason(&UNFINISHED, Needs::Person));
                if obstacle.is_none() && reason(&UNFINISHED, Needs::Wait).is_none() {
                    return Standing::Happened;
                }
                obstacle
            }
        };
        obstacle.map_or(Standing::Waiting, Standing::Impossible)
    }
}

/// How a wait ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// What was waited for happened.
    Happened,
    /// It cannot happen, for at least one pull request.
    Impossible,
    /// The time, or a monitor's budget, ran out.
    Ceiling,
    /// The caller said to stop.
    Cancelled,
}

impl Ending {
    /// The end of a wait for many, if it has come: when all are settled or, with `fail_fast`,
    /// when one is impossible.
    pub fn of<'a>(all: impl IntoIterator<Item = &'a Standing>, fail_fast: bool) -> Option<Self> {
        let (mut is_waiting, mut has_failed) = (false, false);
        for standing in all {
            is_waiting |= *standing == Standing::Waiting;
            has_failed |= matches!(standing, Standing::Impossible(_));
        }
        match (has_failed, is_waiting) {
            (true, _) if fail_fast || !is_waiting => Some(Self::Impossible),
            (_, false) => Some(Self::Happened),
            (_, true) => None,
        }
    }
}
