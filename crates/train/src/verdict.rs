//! What a batch's checks say.

use drover_classify::{Code, Needs, Outcome, Readiness, read_checks};
use drover_facts::{CheckState, Checks, PrFacts, Sha, build};
use drover_gate::Judgement;
use drover_shepherd::Status;

/// How far a batch's test has come.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Tested {
    /// It passed.
    Green,
    /// A check failed, whatever the others are doing.
    Red,
    /// It has no result yet, for this reason.
    Pending(String),
    /// Something that is no member's doing stops the train.
    Paused(Status, String),
}

/// The results that decide a round, by their places.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Settled {
    /// The longest batch that passed.
    pub green: Option<usize>,
    /// The batch after it, which failed.
    pub red: Option<usize>,
}

/// Reads the results of a round's batches, shortest first. The error is the place of the batch
/// that must be waited for.
pub fn settle(results: &[Tested]) -> Result<Settled, usize> {
    let green = results.iter().rposition(|result| *result == Tested::Green);
    let next = green.map_or(0, |place| place + 1);
    match results.get(next) {
        None => Ok(Settled { green, red: None }),
        Some(Tested::Red) => Ok(Settled { green, red: Some(next) }),
        Some(_) => Err(next),
    }
}

impl Tested {
    /// The gate's reading of a batch's pull request, whose branch is at `commit`.
    pub(crate) fn of(readiness: &Readiness, commit: &Sha) -> Self {
        let said =
            |wanted: &dyn Fn(Code) -> bool| readiness.blockers.iter().find(|it| wanted(it.code));
        let is_open = |code| {
            use Code::{ChecksMissing, ChecksPending, ChecksUnknown, HeadMoved, Incomplete};
            matches!(code, ChecksPending | ChecksMissing | ChecksUnknown | HeadMoved | Incomplete)
        };
        if readiness.head_sha.as_ref() != Some(commit) {
            Self::Pending("the forge has yet to notice its push".to_owned())
        } else if let Some(blocker) = said(&|code| code == Code::Held) {
            Self::Paused(Status::Blocked, blocker.detail.clone())
        } else if let Some(blocker) = said(&|code| code == Code::BaseRed) {
            Self::Paused(Status::Waiting, blocker.detail.clone())
        } else if let Some(blocker) = said(&|code| code == Code::ChecksBlocked) {
            Self::Paused(Status::Red, blocker.detail.clone())
        } else if outcomes(readiness).any(|outcome| outcome == Outcome::Failed) {
            Self::Red
        } else if let Some(blocker) = said(&is_open) {
            match blocker.needs {
                Needs::Wait => Self::Pending(blocker.detail.clone()),
                _ => Self::Paused(Status::Blocked, blocker.detail.clone()),
            }
        } else if has_passed(readiness) {
            Self::Green
        } else {
            Self::Pending("not all of its checks have passed".to_owned())
        }
    }
}

/// Whether every check of CI has passed or is waived.
pub(crate) fn has_passed(readiness: &Readiness) -> bool {
    outcomes(readiness).all(|outcome| outcome == Outcome::Passed)
}

/// Whether CI has reported on it at all.
pub(crate) fn has_checks(readiness: &Readiness) -> bool {
    outcomes(readiness).next().is_some()
}

/// Whether a base's own checks have run and passed, by the policy that governs `pull`.
pub(crate) fn have_passed(checks: Checks, pull: &Judgement) -> bool {
    let policy = &pull.settings.readiness;
    let reading = read_checks(&build!(PrFacts { checks }), &policy.checks, &policy.review, pull.at);
    let mut counted = reading.checks.iter().filter(|check| !check.waived);
    reading.gap.is_none()
        && counted.clone().all(|check| check.outcome == Outcome::Passed)
        && counted.any(|check| check.state == CheckState::Success)
}

fn outcomes(readiness: &Readiness) -> impl Iterator<Item = Outcome> {
    let counted = readiness.checks.iter().filter(|it| !it.waived && it.reviewer.is_none());
    counted.map(|check| check.outcome)
}
