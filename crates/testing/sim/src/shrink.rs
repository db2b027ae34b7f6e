//! Cuts a failing history down to what the failure needs.

use std::io;

use crate::event::Event;
use crate::history::{Act, History, Moment, Setting};
use crate::oracle::Promise;

impl History {
    /// A history that still breaks `promise`, and from which nothing more can be taken singly.
    pub fn shrink(mut self, promise: Promise) -> io::Result<Self> {
        'smaller: loop {
            for simpler in self.simpler() {
                if simpler.play()?.violations.iter().any(|it| it.promise == promise) {
                    self = simpler;
                    continue 'smaller;
                }
            }
            return Ok(self);
        }
    }

    fn simpler(&self) -> Vec<Self> {
        let with = |change: &dyn Fn(&mut Self)| {
            let mut changed = self.clone();
            change(&mut changed);
            changed
        };
        let places = || 0..self.moves.len();
        let mut simpler: Vec<_> = places().map(|at| with(&|it| _ = it.moves.remove(at))).collect();
        simpler.push(with(&Self::drop_last_pull));
        let old = self.setting;
        let settings = [
            Setting { is_stacked: false, ..old },
            Setting { has_queue: false, ..old },
            Setting { needs_approval: false, ..old },
            Setting { is_terse: false, ..old },
            Setting { is_coordinated: false, ..old },
            Setting { has_clone: false, ..old },
            Setting { is_strict: false, ..old },
            Setting { is_parallel: false, ..old },
        ];
        simpler.extend(settings.map(|setting| with(&|it| it.setting = setting)));
        simpler.extend(places().map(|at| with(&|it| it.moves[at].moment = Moment::Any)));
        simpler.extend(places().map(|at| with(&|it| it.moves[at].step /= 2)));
        simpler.retain(|it| it != self);
        simpler
    }

    fn drop_last_pull(&mut self) {
        self.setting.other_pulls = self.setting.other_pulls.saturating_sub(1);
        let last = self.setting.other_pulls + 1;
        self.moves.retain(|it| !matches!(it.act, Act::Event(number, _) if number > last));
        self.moves
            .retain(|it| !matches!(it.act, Act::Event(_, Event::Clash(other)) if other > last));
    }
}
