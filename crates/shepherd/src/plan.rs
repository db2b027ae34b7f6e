//! Whose turn it is. Each base is one lane, and only its front is updated, so that n pull requests
//! cost n runs of CI and not n².

use std::collections::HashMap;
use std::mem::discriminant;

use drover_classify::{Code, Readiness};
use drover_facts::PrNumber;

/// One pull request that is to be merged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Candidate<'a> {
    /// Its number.
    pub number: PrNumber,
    /// Its lane.
    pub base: &'a str,
    /// How it stands there.
    pub standing: Standing,
}

/// How a pull request stands in its lane.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// It is being tested, has just been updated, or is about to merge.
    Front,
    /// It can be merged or retargeted now, which costs no run of CI.
    Ready,
    /// It needs only an update.
    Behind,
    /// It fails a check that the base fails too.
    BaseRed {
        /// Whether that and being behind are all that hold it.
        is_behind: bool,
    },
    /// It waits for a person, for work or for another pull request.
    Aside,
}

/// What a pull request may do now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    /// Take its next step.
    Go,
    /// Wait for its update until this one has merged or stepped aside.
    After(PrNumber),
    /// Wait for its update until the base is green. This one shows it to be red.
    AfterRedBase(PrNumber),
    /// Nothing: the lane is not what holds it.
    Rest,
}

impl Standing {
    /// As far as one judgement shows it.
    pub fn of(readiness: &Readiness) -> Self {
        if readiness.has(Code::BaseRed) {
            let is_all =
                readiness.blockers.iter().all(|it| matches!(it.code, Code::BaseRed | Code::Behind));
            Self::BaseRed { is_behind: is_all && readiness.has(Code::Behind) }
        } else if readiness.is_being_tested() {
            Self::Front
        } else if !readiness.is_ready_once_updated() {
            Self::Aside
        } else if readiness.ready || readiness.has(Code::Stack) {
            Self::Ready
        } else {
            Self::Behind
        }
    }
}

/// The turn of each candidate, in the order given, which is the order of the line.
pub fn plan_lanes(candidates: &[Candidate<'_>]) -> Vec<Turn> {
    let mut firsts = HashMap::new();
    for Candidate { number, base, standing } in candidates {
        firsts.entry((*base, discriminant(standing))).or_insert(*number);
    }
    let turn = |own: &Candidate<'_>| {
        let first = |standing| firsts.get(&(own.base, discriminant(&standing))).copied();
        turn(own, candidates.len() == 1, first)
    };
    candidates.iter().map(turn).collect()
}

/// `first` gives the first of its lane that has this kind of standing.
fn turn(own: &Candidate<'_>, is_alone: bool, first: impl Fn(Standing) -> Option<PrNumber>) -> Turn {
    // 1. Whatever is ready goes at once, also on top of a red base, which it may be the mend of.
    if own.standing == Standing::Ready {
        return Turn::Go;
    }
    // 2. One that is named alone is updated whatever the base's colour, so that a mend can land.
    if is_alone && own.standing == (Standing::BaseRed { is_behind: true }) {
        return Turn::Go;
    }
    // 3. Otherwise only a branch that needs nothing but an update is given one.
    if own.standing != Standing::Behind {
        return Turn::Rest;
    }
    // 4. A red base is merged into no other branch.
    if let Some(red) = first(Standing::BaseRed { is_behind: false }) {
        return Turn::AfterRedBase(red);
    }
    // 5. None is updated while another is about to merge, which would put it behind again.
    if let Some(ahead) = first(Standing::Front).or_else(|| first(Standing::Ready)) {
        return Turn::After(ahead);
    }
    // 6. The first in line goes. One that stands aside holds nobody up.
    first(Standing::Behind).filter(|first| *first != own.number).map_or(Turn::Go, Turn::After)
}
