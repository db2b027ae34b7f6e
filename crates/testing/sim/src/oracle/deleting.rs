//! The checks of what is deleted, on the forge and in a clone.

use drover_facts::PrState;

use super::memory::Oracle;
use super::verdicts::Promise;
use crate::event::LocalWork;
use crate::world::{Pull, Worktree, World};

impl Oracle {
    pub(crate) fn on_branch_deletion(&mut self, world: &World, pull: &Pull) {
        let is_child = |it: &Pull| it.is_open() && it.parent == Some(pull.number);
        let loss = match () {
            () if pull.state != PrState::Merged => "it had not merged",
            () if pull.branch != Some(pull.head()) => "it had commits that were not merged",
            () if world.pulls.iter().any(|it| is_child(it)) => "another merged into it",
            () => return,
        };
        let detail = format!("the branch of #{} was deleted, and {loss}", pull.number);
        self.object(Promise::NoWorkDeleted, detail);
    }

    pub(crate) fn on_teardown(&mut self, pull: &Pull) {
        if pull.state != PrState::Merged {
            let detail = format!("#{} was torn down before it merged", pull.number);
            self.object(Promise::NoWorkDeleted, detail);
        }
    }

    /// A worktree or its branch is gone from the disk.
    pub(crate) fn on_local_removal(&mut self, world: &World, number: u32, was: &Worktree) {
        let mut merged = world.pulls.iter().filter(|pull| pull.state == PrState::Merged);
        let loss = match was.work.iter().find(|work| **work != LocalWork::Output) {
            Some(work) => format!("it held a {work:?}"),
            None if merged.any(|pull| world.graph.contains(pull.head(), was.pushed)) => return,
            None => "its tip had not landed".to_owned(),
        };
        let detail = format!("the local work of #{number} was removed, and {loss}");
        self.object(Promise::NoWorkDeleted, detail);
    }
}
