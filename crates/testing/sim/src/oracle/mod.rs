//! Holds each write against what its writer had been shown. It uses none of Drover's decisions.

mod ending;
pub(crate) mod truth;
mod writes;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::Gap;
use crate::world::{Departure, Id, Place, Pull};

/// A promise that the oracle checks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Promise {
    /// Nothing merges or enters the queue at a head that was not ready when last read.
    OnlyReadyMerges,
    /// No finding is lost.
    NoFindingLost,
    /// No write is doubled, and no comment is reported twice.
    NothingDoubled,
    /// No unlanded work is deleted.
    NoWorkDeleted,
    /// Every pull request reaches a final state once the faults stop, and reports are true.
    EverythingEnds,
    /// The fixer is never called with nothing to fix.
    NoIdleFixer,
    /// Drover does not panic.
    NoPanic,
}

/// A broken promise.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violation {
    /// Which.
    pub promise: Promise,
    /// How.
    pub detail: String,
}

/// Harm that Drover does not promise to prevent. Forges have no conditional post, edit or resolve.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Race {
    /// Another machine posted between this one's reading and its post.
    PostByTwoMachines,
    /// The first post was never acknowledged to this machine, and the reading after it was stale.
    PostAfterStaleReading,
    /// A reviewer's words, which this program was never shown, were in a thread that it resolved.
    ResolveOverNewWords,
    /// The loop's record was overwritten, from another machine or on a stale reading, between a
    /// round's reply and its resolve. The loop asks a person to resolve that thread.
    RoundForgotten,
    /// It stopped being ready, at the same head, between the last reading and the merge.
    MergeAfterLateChange,
}

/// One run of one program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Runner {
    pub(crate) serial: u32,
    pub(crate) machine: u8,
    /// Whether it has a fixer, and so must leave no finding unanswered.
    pub(crate) is_loop: bool,
}

/// One reading, as the state that it was made from.
pub(crate) struct Look {
    pub(crate) pull: Arc<Pull>,
    pub(crate) gap: Option<Gap>,
    /// The true state at the time, if that was another.
    pub(crate) hidden: Option<Arc<Pull>>,
}

/// What one runner has been told of one pull request.
#[derive(Default)]
struct Knowledge {
    looks: Vec<Look>,
    departures: Vec<Departure>,
}

#[derive(Default)]
pub(crate) struct Oracle {
    knowledge: BTreeMap<(Runner, u32), Knowledge>,
    /// Who made each of Drover's posts, and whether the reply reached them.
    posts: BTreeMap<Id, (Runner, bool)>,
    /// The posts that a lost race has doubled. Their poster knows of one copy at most.
    orphans: BTreeSet<Id>,
    /// The threads in which two machines' replies have crossed. The later may answer older words,
    /// which rightly opens the thread again.
    crossed: BTreeSet<Id>,
    /// The machines that have written each pull request's record.
    recorders: BTreeSet<(u32, u8)>,
    /// The pull requests on which a round began from a stale reading.
    stale_starts: BTreeSet<u32>,
    /// The entries that `pr-classify` has reported on each machine.
    reported: BTreeSet<(u8, Id)>,
    pub(crate) violations: Vec<Violation>,
    pub(crate) races: Vec<Race>,
}

impl Oracle {
    pub(crate) fn show(&mut self, runner: Runner, look: Look) {
        self.knowledge.entry((runner, look.pull.number)).or_default().looks.push(look);
    }

    pub(crate) fn show_departures(&mut self, runner: Runner, pull: &Pull) {
        let knowledge = self.knowledge.entry((runner, pull.number)).or_default();
        knowledge.departures.clone_from(&pull.departures);
    }

    pub(crate) fn object(&mut self, promise: Promise, detail: String) {
        self.violations.push(Violation { promise, detail });
    }

    fn looks(&self, runner: Runner, number: u32) -> &[Look] {
        self.knowledge.get(&(runner, number)).map_or(&[], |knowledge| &knowledge.looks)
    }

    /// The readings that held every comment, oldest first.
    fn whole_looks(&self, runner: Runner, number: u32) -> impl Iterator<Item = &Look> {
        let looks = self.looks(runner, number).iter();
        looks.filter(|look| look.gap != Some(Gap::Activity))
    }

    fn is_remote(&self, runner: Runner, post: Id) -> bool {
        self.posts.get(&post).is_some_and(|(poster, _)| poster.machine != runner.machine)
    }

    fn is_crossed(&self, place: Place) -> bool {
        matches!(place, Place::Thread(thread) if self.crossed.contains(&thread))
    }

    /// Whether the runner has read this post of Drover's, or its machine was told that it arrived.
    fn knows_of(&self, runner: Runner, number: u32, post: Id) -> bool {
        let poster = self.posts.get(&post);
        poster.is_some_and(|(poster, was_told)| *was_told && poster.machine == runner.machine)
            || self.whole_looks(runner, number).any(|look| holds(&look.pull, post))
    }
}

fn holds(pull: &Pull, entry: Id) -> bool {
    pull.entries.iter().any(|it| it.id == entry)
}
