//! The guards against going round in circles.

use drover_review::{Finding, Freshness};

use crate::brief::BriefKind;
use crate::round::{Round, Stage};
use crate::stop::{Guard, Stop};

const FRUITLESS_ROUNDS: usize = 3;

/// Why another round should not follow these, given what is now failing and open.
pub(crate) fn bar_to_round(
    rounds: &[Round],
    max_rounds: usize,
    failing: &[String],
    work: &[Finding],
) -> Option<Stop> {
    let is_judged =
        |round: &&Round| round.stage == Stage::Done && round.kind != BriefKind::Conflict;
    let done: Vec<&Round> = rounds.iter().filter(is_judged).collect();
    let advice = "push a change of your own, and the count starts again";
    let (guard, cause) = if let Some(finding) = returned(&done, work) {
        (Guard::Oscillation, format!("`{}` was fixed, and is raised again", finding.dedup_key))
    } else if alternates(&done, failing) {
        (Guard::Oscillation, format!("{} failed, passed and fails again", failing.join(", ")))
    } else if is_stuck(&done, (failing.len(), work.len())) {
        (Guard::NoProgress, format!("{FRUITLESS_ROUNDS} rounds in a row left as much to do"))
    } else if rounds.len() >= max_rounds {
        (Guard::RoundLimit, format!("the limit is {max_rounds}, which --max-rounds raises"))
    } else {
        return None;
    };
    Some(Stop::new(guard, format!("{cause}; {advice}")))
}

fn returned<'a>(done: &[&Round], work: &'a [Finding]) -> Option<&'a Finding> {
    let fixed = done.iter().flat_map(|round| &round.rows).filter(|row| row.is_fixed());
    work.iter().find(|finding| {
        finding.freshness == Freshness::Fresh
            && fixed.clone().any(|row| row.dedup_key == finding.dedup_key)
    })
}

/// Rounds on a green head are left out: a review fix that breaks a test again is not ping-pong.
fn alternates(done: &[&Round], failing: &[String]) -> bool {
    matches!(done, [.., before, last]
        if !failing.is_empty() && !last.failing.is_empty()
            && before.failing == failing && last.failing != failing)
}

/// A round that lessens either the failed checks or the findings is progress.
fn is_stuck(done: &[&Round], left: (usize, usize)) -> bool {
    done.last_chunk::<FRUITLESS_ROUNDS>().is_some_and(|last| {
        let counts = last.iter().map(|round| (round.failing.len(), round.findings)).chain([left]);
        counts.is_sorted_by(|before, after| before.0 <= after.0 && before.1 <= after.1)
    })
}
