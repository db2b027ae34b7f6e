//! The checks of what programs report, and of how everything ends.

use drover_facts::PrState;

use super::memory::{Oracle, Runner};
use super::verdicts::Promise;
use crate::world::{Author, Id, Pull, World};

impl Oracle {
    /// `pr-classify` has reported an entry as new.
    pub(crate) fn on_news(&mut self, runner: Runner, entry: Id) {
        let poster = self.posts.get(&entry).filter(|_| !self.orphans.contains(&entry));
        if poster.is_some_and(|(poster, _)| poster.machine == runner.machine) {
            self.object(Promise::NothingDoubled, format!("our own post {entry} was news"));
        } else if !self.reported.insert((runner.machine, entry)) {
            self.object(Promise::NothingDoubled, format!("comment {entry} was news twice"));
        }
    }

    /// A program has said that it merged.
    pub(crate) fn on_claim_of_merge(&mut self, pull: &Pull) {
        if pull.state != PrState::Merged {
            let detail = format!("#{} was reported merged, and is not", pull.number);
            self.object(Promise::EverythingEnds, detail);
        }
    }

    /// The faults are long over, and `pr-classify` has had a last look on the first machine.
    pub(crate) fn on_end(&mut self, world: &World) {
        let open = world.pulls.iter().filter(|it| it.is_open()).filter_map(|it| it.batch.as_ref());
        for name in world.batch_branches.keys().chain(open) {
            self.object(Promise::NothingLeftBehind, format!("the batch {name} is left"));
        }
        for pull in world.numbers().map(|number| world.pull(number)) {
            if pull.is_open() {
                let detail = format!("#{} is open, and nothing is left for a person", pull.number);
                self.object(Promise::EverythingEnds, detail);
            }
            for entry in pull.entries.iter().filter(|entry| entry.author != Author::Drover) {
                if !self.reported.contains(&(0, entry.id)) {
                    let detail = format!("comment {} was never news", entry.id);
                    self.object(Promise::NoFindingLost, detail);
                }
            }
        }
    }
}
