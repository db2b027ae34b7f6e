//! What a step is chosen from.

use drover_classify::{Blocker, Code};
use drover_facts::Time;

use super::kinds::{LoopStep, Task};
use crate::options::LoopOptions;
use crate::progress;
use crate::reading::Reading;
use crate::record::Record;
use crate::stop::{Guard, Stop};

pub(super) struct Situation<'a> {
    pub(super) reading: &'a Reading,
    pub(super) record: &'a Record,
    pub(super) options: &'a LoopOptions,
    pub(super) now: Time,
}

impl Situation<'_> {
    pub(super) fn round(&self, task: Task) -> LoopStep {
        if !self.can_fix() {
            return LoopStep::HandOver(task);
        }
        if self.reading.permissions.is_actions_token {
            return LoopStep::Stop(actions_token());
        }
        let (rounds, limit) =
            (self.record.counted(), self.options.max_rounds_under(&self.reading.settings));
        match progress::bar_to_round(rounds, limit, &task.failing, &task.findings) {
            Some(stop) => LoopStep::Stop(stop),
            None => LoopStep::Fix(task),
        }
    }

    pub(super) fn can_fix(&self) -> bool {
        self.is_ours() && self.reading.permissions.has_fixer
    }

    pub(super) fn is_ours(&self) -> bool {
        self.reading.permissions.is_author || self.options.adopt
    }

    /// Being behind is left out: it is cured last, as part of landing.
    pub(super) fn blockers(&self) -> impl Iterator<Item = &Blocker> {
        self.reading.readiness.blockers.iter().filter(|blocker| blocker.code != Code::Behind)
    }
}

pub(crate) fn actions_token() -> Stop {
    let cure = "give it an app's or a person's token, for git too";
    Stop::new(Guard::ActionsToken, format!("a push with the Actions token starts no CI; {cure}"))
}
