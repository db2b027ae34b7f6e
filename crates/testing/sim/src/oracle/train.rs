//! The checks of what a train lands, and of whom it blames.

use std::collections::BTreeSet;

use super::memory::{Oracle, Runner};
use super::verdicts::{Promise, Race};
use crate::event::Conclusion;
use crate::world::{Id, Pull, Run, Workflow, World};

impl Oracle {
    pub(crate) fn show_trunk(&mut self, runner: Runner, tip: Id) {
        self.shown_trunk.insert(runner, tip);
    }

    /// Any merge. `pull` is the truth just before it.
    pub(crate) fn on_merge(&mut self, runner: Runner, world: &World, pull: &Pull) {
        let (number, head, trunk) = (pull.number, pull.head(), world.trunk_tip());
        if pull.batch.is_some() {
            return self.on_batch_merge(runner, world, pull);
        }
        self.on_landing(runner, pull, world.setting);
        if !world.setting.has_train {
            return;
        }
        let was_up_to_date =
            self.looks(runner, number).last().is_some_and(|it| it.pull.behind == 0);
        let shown = self.shown_trunk.get(&runner).copied();
        if world.graph[head].changes.is_subset(&world.graph[trunk].changes) {
            let is_news = pull.is_in_trunk
                && self.looks(runner, number).last().is_some_and(|it| !it.pull.is_in_trunk);
            match is_news || self.emptied.contains(&number) {
                true => self.races.push(Race::BaseMovedUnderLanding),
                false => {
                    self.object(Promise::NothingDoubled, format!("#{number} had landed already"))
                }
            }
        } else if pull.behind == 0 || is_on_course(world, trunk, head) {
        } else if was_up_to_date || shown.is_some_and(|tip| is_on_course(world, tip, head)) {
            self.races.push(Race::BaseMovedUnderLanding);
        } else {
            let detail = format!("#{number} landed, on the way to no tree that has passed");
            self.object(Promise::OnlyTestedMerges, detail);
        }
    }

    fn on_batch_merge(&mut self, runner: Runner, world: &World, batch: &Pull) {
        let has_passed = |run: &Run| run.result() == Some(Conclusion::Success);
        if !batch.standing_runs().all(has_passed) {
            let detail = format!("the batch #{} landed, and had not passed", batch.number);
            self.object(Promise::OnlyTestedMerges, detail);
        }
        for (number, head) in world.members(batch.head()) {
            let pull = world.pull(number);
            let last = self.looks(runner, number).last();
            if last.is_some_and(|look| look.pull.head() != head) {
                let detail = format!("#{number} landed, and when last read it had another head");
                self.object(Promise::OnlyReadyMerges, detail);
            } else if pull.head() == head {
                self.on_landing(runner, pull, world.setting);
            } else {
                self.races.push(Race::MergeAfterLateChange);
                let changes = |commit: Id| &world.graph[commit].changes;
                if changes(pull.head()).is_subset(changes(batch.head())) {
                    self.emptied.insert(number);
                }
            }
        }
    }

    /// The forge is told that a pull request has merged.
    pub(crate) fn on_mark(&mut self, runner: Runner, world: &World, number: u32) {
        let has_landed = |pull: &Pull| world.graph.contains(world.trunk_tip(), pull.head());
        if !self.looks(runner, number).last().is_some_and(|look| has_landed(&look.pull)) {
            let detail = format!("#{number} was marked as merged, and is not");
            self.object(Promise::NoWorkDeleted, detail);
        } else if !has_landed(world.pull(number)) {
            self.races.push(Race::MergeAfterLateChange);
        }
    }

    pub(crate) fn on_ejection(&mut self, world: &World, number: u32, head: Id) {
        let convicts = |run: &Run| {
            let base = world.trunk.iter().rfind(|it| world.graph.contains(run.commit, **it));
            run.result() == Some(Conclusion::Failure)
                && world.members(run.commit) == [(number, head)]
                && base.is_some_and(|base| !world.is_broken(&[*base]))
        };
        if !batch_tests(world).any(convicts) {
            let detail = format!("#{number} was ejected, and had not failed alone on a sound base");
            self.object(Promise::NoWrongEjection, detail);
        }
    }
}

fn batch_tests(world: &World) -> impl Iterator<Item = &Run> {
    let runs = world.pulls.iter().filter(|pull| pull.batch.is_some()).flat_map(|pull| &pull.runs);
    runs.filter(|run| run.workflow == Workflow::Test)
}

/// Whether `head`, with the rest of a batch that has passed, takes `trunk` to that batch's tree.
fn is_on_course(world: &World, trunk: Id, head: Id) -> bool {
    batch_tests(world).filter(|run| run.result() == Some(Conclusion::Success)).any(|run| {
        let heads: Vec<_> = world.members(run.commit).into_iter().map(|it| it.1).collect();
        let commits = heads.iter().chain([&trunk]);
        let tree: BTreeSet<_> = commits.flat_map(|it| &world.graph[*it].changes).copied().collect();
        heads.contains(&head) && tree == world.graph[run.commit].changes
    })
}
