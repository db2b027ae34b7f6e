//! `pr-train`, and the git that it is given.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use drover_facts::{Clock, PrNumber, Sha};
use drover_forge::ForgeError;
use drover_respond::Responder;
use drover_shepherd::{Lease, LeaseName, Status};
use drover_train::{BatchGit, Branch, Commit, Member, Merged, Train, TrainError, TrainOptions};
use drover_worktree::GitError;

use super::steps::{CURSORS, Process, Route};
use crate::sabotage::Sabotage;
use crate::stage::State;
use crate::world::{Id, World, commit_of, sha};

const WATCH_TIME: Duration = Duration::from_mins(15);

struct Remote<'a> {
    process: &'a Process,
    lease: RefCell<Option<(Lease, Duration)>>,
    merges: RefCell<BTreeMap<[Id; 2], Id>>,
    /// The first id of this run.
    since: Id,
}

impl Process {
    pub(super) fn pr_train(&self, numbers: &[PrNumber]) {
        let folder = |name| self.stage.folder(self.runner.machine, name);
        // The command keeps two trains of one machine apart in this way.
        let Some(_lock) = File::create(folder("train")).ok().filter(|it| it.try_lock().is_ok())
        else {
            return;
        };
        let (since, (lease, merges)) = (self.stage.state().world.new_id(), Default::default());
        let git = Remote { process: self, lease, merges, since };
        let (gate, responder) = (self.gate(), Responder::new(self, self, folder(CURSORS)));
        let progress = &|news: &str| self.stage.state().note(format_args!("  {news}"));
        let options = TrainOptions { watch: WATCH_TIME, progress, ..Default::default() };
        let report = Train::new(&self.shepherd(&gate), &git, &responder, options).run(numbers);

        let state = &mut *self.stage.state();
        for landing in report.landings {
            let (number, status) = (landing.number.0, landing.status);
            state.note(format_args!(
                "  #{number} ends {status}: {} {:?}",
                landing.detail, landing.notes
            ));
            if status == Status::Merged {
                state.oracle.on_claim_of_merge(state.world.pull(number));
            }
        }
    }
}

impl Remote<'_> {
    fn branch_tip(&self, name: &str) -> Result<Option<Id>, TrainError> {
        let tip = |state: &mut State| state.world.batch_branches.get(name).map(|it| it.0);
        self.process.ask_by("read a branch", Route::Git, tip).map_err(failed)
    }

    /// As with the real remote, the reading back decides.
    fn swap(
        &self,
        name: &str,
        old: Option<Id>,
        new: Option<(Id, String)>,
    ) -> Result<(), TrainError> {
        let wanted = new.as_ref().map(|it| it.0);
        let pushed = self.process.send("move a batch's branch", Route::Git, |state, _| {
            if state.world.batch_branches.get(name).map(|it| it.0) == old {
                state.world.move_batch(name, new);
            }
        });
        match (self.branch_tip(name)?, pushed) {
            (tip, _) if tip == wanted => Ok(()),
            (tip, Err(error)) if tip == old => Err(failed(error)),
            _ => Err(TrainError::ForeignBranch(name.to_owned())),
        }
    }
}

impl BatchGit for Remote<'_> {
    fn hold(&self, base: &str, term: Duration) -> Result<(), TrainError> {
        let (now, held) = (self.process.now(), self.lease.take());
        let held = match held.filter(|(lease, taken_for)| *taken_for >= term && !lease.is_due(now))
        {
            Some(held) => held,
            None => {
                let leases = self.process.leases().lasting(term);
                (leases.acquire(LeaseName::Base(base.to_owned()), now)?, term)
            }
        };
        self.lease.replace(Some(held));
        Ok(())
    }

    fn release(&self, _: &str) {
        if let Some((lease, _)) = self.lease.take() {
            _ = self.process.leases().release(&lease);
        }
    }

    fn tip(&self, _: &str) -> Result<Commit, TrainError> {
        let tip = self.process.ask_by("read the trunk", Route::Git, |state| {
            state.oracle.show_trunk(self.process.runner, state.world.trunk_tip());
            describe(&state.world, state.world.trunk_tip())
        });
        tip.map_err(failed)
    }

    fn branches(&self, _: &str) -> Result<Vec<Branch>, TrainError> {
        let branches = self.process.ask_by("list the batches", Route::Git, |state| {
            let hides = state.world.sabotage == Some(Sabotage::HideBatches);
            (state.world.batch_branches.clone().into_iter())
                .filter(|(_, (tip, _))| !hides || *tip > self.since)
                .map(|(name, (tip, message))| Branch {
                    name,
                    tip: describe(&state.world, tip),
                    message,
                })
                .collect()
        });
        branches.map_err(failed)
    }

    /// Each change is a file.
    fn changed_paths(
        &self,
        base: &Commit,
        members: &[Member],
    ) -> Result<Vec<Vec<String>>, TrainError> {
        let graph = &self.process.stage.state().world.graph;
        let paths = |member: &Member| {
            let (head, base) = (&graph[commit_of(&member.head)], &graph[commit_of(&base.id)]);
            head.changes.difference(&base.history).map(|it| format!("src/{it}.rs")).collect()
        };
        Ok(members.iter().map(paths).collect())
    }

    fn merge(&self, onto: &Commit, member: &Member) -> Result<Merged, TrainError> {
        let world = &mut self.process.stage.state().world;
        if world.pull(member.number.0).conflicts {
            return Ok(Merged::Conflict(vec!["src/worker.rs".to_owned()]));
        }
        let parents = [commit_of(&onto.id), commit_of(&member.head)];
        let commit = *self.merges.borrow_mut().entry(parents).or_insert_with(|| world.new_id());
        world.graph.add(commit, &parents, world.now);
        Ok(Merged::Clean(describe(world, commit)))
    }

    fn push(
        &self,
        name: &str,
        old: Option<&Sha>,
        top: &Commit,
        message: &str,
    ) -> Result<Commit, TrainError> {
        let commit = {
            let world = &mut self.process.stage.state().world;
            let commit = world.new_id();
            world.graph.add(commit, &[commit_of(&top.id)], world.now);
            commit
        };
        self.swap(name, old.map(commit_of), Some((commit, message.to_owned())))?;
        Ok(Commit { id: sha(commit), tree: top.tree.clone() })
    }

    fn delete(&self, branch: &Branch) -> Result<(), TrainError> {
        self.swap(&branch.name, Some(commit_of(&branch.tip.id)), None)
    }
}

fn describe(world: &World, commit: Id) -> Commit {
    let mut tree = DefaultHasher::new();
    world.graph[commit].changes.hash(&mut tree);
    Commit { id: sha(commit), tree: format!("{:040x}", tree.finish()).into() }
}

fn failed(error: ForgeError) -> TrainError {
    GitError::Failed { code: Some(128), said: error.to_string() }.into()
}
