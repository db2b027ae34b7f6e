//! The real teardown, in a clone that is made for it.

use std::cell::RefCell;
use std::io;

use drover_facts::{PrFacts, PrState};
use drover_worktree::teardown::{
    self, JustMerged, Merged, Pulls, TeardownReport, TeardownRequest, Unanswered,
};

use super::steps::Process;
use crate::checkout::Checkout;
use crate::sabotage::Sabotage;
use crate::world::{Id, Pull, TRUNK, World, branch_name, commit_of};

/// The forge's answers, in git's names for the commits.
struct Forge<'a> {
    process: &'a Process,
    checkout: RefCell<Checkout>,
}

impl Process {
    /// Cleans up after `merged`, or else sweeps.
    pub(super) fn tear_down(&self, merged: Option<&PrFacts>) -> Option<TeardownReport> {
        let has_clone = self.stage.state().world.setting.has_clone && self.runner.machine == 0;
        let outcome = has_clone.then(|| self.tear_down_in_clone(merged))?;
        outcome.map_err(|error| self.stage.state().breakdown = Some(error)).ok()
    }

    fn tear_down_in_clone(&self, merged: Option<&PrFacts>) -> io::Result<TeardownReport> {
        let checkout = Checkout::of(&self.stage.state().world, &self.stage.scratch)?;
        let (git, forge) =
            (checkout.git.clone(), Forge { process: self, checkout: checkout.into() });
        let report = match merged {
            None => {
                let request = TeardownRequest { sweep: true, ..Default::default() };
                teardown::run(&git, &request, &forge).map_err(io::Error::other)?
            }
            Some(facts) => {
                let (paths, pull) = {
                    let (checkout, world) = (forge.checkout.borrow(), &self.stage.state().world);
                    let head = facts.head_sha.as_ref().map_or(0, commit_of);
                    let pull = describe(world.pull(facts.number.0), checkout.name(head));
                    (vec![checkout.path(facts.number.0)], pull)
                };
                let branch = Some(facts.head_ref.clone());
                let request = TeardownRequest { paths, ..Default::default() };
                let merged = JustMerged { pull, branch, keep_branch: false };
                teardown::after_merge(&git, &request, &merged, &forge)
            }
        };
        self.stage.state().note(format_args!("  keeps {:?}", report.held));
        self.take_stock(&forge.checkout.borrow());
        Ok(report)
    }

    /// Goes by the disk, and not by the report.
    fn take_stock(&self, checkout: &Checkout) {
        let state = &mut *self.stage.state();
        for (number, before) in state.world.numbers().zip(&checkout.worktrees) {
            let lost_folder = before.has_folder && !checkout.path(number).exists();
            let lost_branch = before.has_branch && !checkout.has_branch(number);
            if lost_folder || lost_branch {
                state.note(format_args!("  the local work of #{number} is removed"));
                state.oracle.on_local_removal(&state.world, number, before);
            }
            state.tally.removals += u64::from(lost_folder) + u64::from(lost_branch);
            let worktree = &mut state.world.worktrees[number as usize - 1];
            worktree.has_folder &= !lost_folder;
            worktree.has_branch &= !lost_branch;
        }
    }
}

impl Forge<'_> {
    /// An author may go on working while the forge is asked.
    fn ask<T>(&self, name: &str, read: impl FnOnce(&World) -> T) -> Result<T, Unanswered> {
        let answer = self.process.ask(name, |state| read(&state.world));
        self.checkout.borrow_mut().catch_up(&self.process.stage.state().world)?;
        Ok(answer?)
    }
}

impl Pulls for Forge<'_> {
    fn merged(&self, branch: Option<&str>, tip: &str) -> Result<Vec<Merged>, Unanswered> {
        self.ask("merged pulls", |world| {
            let checkout = self.checkout.borrow();
            let lies = world.sabotage == Some(Sabotage::ClaimMerged);
            let head = |pull: &Pull| if lies { tip.to_owned() } else { checkout.name(pull.head()) };
            let found = merged_pulls(world, branch, checkout.id(tip).unwrap_or_default());
            found.map(|pull| describe(pull, head(pull))).collect()
        })
    }

    fn is_open_base(&self, branch: &str) -> Result<bool, Unanswered> {
        self.ask("list", |world| world.pulls.iter().any(|it| it.is_open() && it.base() == branch))
    }

    fn is_lasting(&self, branch: &str) -> bool {
        self.ask("branch", |_| branch == TRUNK).unwrap_or(true)
    }
}

/// Those that came from `branch`, or that hold `commit`.
pub(super) fn merged_pulls<'a>(
    world: &'a World,
    branch: Option<&'a str>,
    commit: Id,
) -> impl Iterator<Item = &'a Pull> {
    let pulls = world.pulls.iter().map(|pull| &**pull).filter(|it| it.state == PrState::Merged);
    pulls.filter(move |pull| {
        branch == Some(&branch_name(pull.number)) || pull.commits.iter().any(|it| it.0 == commit)
    })
}

fn describe(pull: &Pull, head: String) -> Merged {
    Merged { number: pull.number, head, base: pull.base(), base_lasts: true, merge_commit: None }
}
