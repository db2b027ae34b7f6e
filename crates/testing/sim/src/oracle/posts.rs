//! The checks of what is written on a pull request. `pull` is always the truth just before it.

use std::time::Duration;

use drover_facts::Time;

use super::memory::{Buried, Look, Oracle, Runner};
use super::verdicts::{Promise, Race};
use crate::world::{Id, Place, Pull, World, truth};

/// How long a resolve takes to be read back and undone.
const TIME_TO_REOPEN: Duration = Duration::from_secs(4);

impl Oracle {
    /// A comment or a reply, which was given the id `post`.
    pub(crate) fn on_post(
        &mut self,
        runner: Runner,
        pull: &Pull,
        (post, place, body): (Id, Place, &str),
        is_acknowledged: bool,
    ) {
        self.posts.insert(post, (runner, is_acknowledged));
        let was_crossed = matches!(place, Place::Thread(thread) if self.crossed.remove(&thread));
        let is_unseen = |id| self.is_remote(runner, id) && !self.knows_of(runner, pull.number, id);
        if let Place::Thread(thread) = place
            && pull.entries.iter().any(|it| it.place == place && is_unseen(it.id))
        {
            self.crossed.insert(thread);
        }
        let Some(first) = truth::first_copy(pull, place, body).map(|it| it.id) else { return };
        let race = match self.whole_looks(runner, pull.number).last() {
            _ if was_crossed => Some(Race::PostByTwoMachines),
            _ if self.knows_of(runner, pull.number, first) => None,
            Some(Look { hidden: Some(truth), .. }) if truth.has_entry(first) => {
                Some(Race::PostAfterStaleReading)
            }
            Some(_) if self.is_remote(runner, first) => Some(Race::PostByTwoMachines),
            _ => None,
        };
        match race {
            Some(race) => {
                self.races.push(race);
                self.orphans.extend([first, post]);
            }
            None => {
                let detail = format!("on #{}, post {post} repeats {first}", pull.number);
                self.object(Promise::NothingDoubled, detail);
            }
        }
    }

    fn is_remote(&self, runner: Runner, post: Id) -> bool {
        self.posts.get(&post).is_some_and(|(poster, _)| poster.machine != runner.machine)
    }

    pub(crate) fn on_description(&mut self, number: u32, body: &str) {
        let lines: Vec<_> = body.lines().filter(|line| !line.trim().is_empty()).collect();
        if (1..lines.len()).any(|place| lines[..place].contains(&lines[place])) {
            let detail = format!("the description of #{number} has a line twice");
            self.object(Promise::NothingDoubled, detail);
        }
    }

    pub(crate) fn on_resolve(&mut self, runner: Runner, pull: &Pull, thread: Id, at: Time) {
        let buried = truth::unanswered(pull).into_iter();
        for (_, point) in buried.filter(|(entry, _)| entry.place == Place::Thread(thread)) {
            if self.has_read_point(runner, pull.number, point) {
                let detail = format!("thread {thread} was resolved over point {point}");
                self.object(Promise::NoFindingLost, detail);
            } else {
                self.buried.push(Buried { runner, number: pull.number, thread, at });
            }
        }
    }

    /// A thread is open again, so whatever was buried in it is not.
    pub(crate) fn on_reopening(&mut self, thread: Id) {
        self.buried.retain(|it| it.thread != thread);
    }

    /// A program has ended or died, and will reopen nothing more.
    pub(crate) fn on_exit(&mut self, runner: Runner, world: &World) {
        let left: Vec<_> = self.buried.extract_if(.., |it| it.runner == runner).collect();
        for Buried { number, thread, at, .. } in left {
            let mut entries = world.pull(number).entries.iter();
            // Its reviewer has opened it again by writing more.
            if entries.any(|it| it.place == Place::Thread(thread) && it.at > at) {
                continue;
            }
            if self.is_disturbed(at, at + TIME_TO_REOPEN) {
                self.races.push(Race::ResolveOverNewWords);
            } else {
                let detail = format!("thread {thread} was left resolved over new words");
                self.object(Promise::NoFindingLost, detail);
            }
        }
    }
}
