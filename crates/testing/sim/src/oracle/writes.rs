//! The checks made as a write takes effect. `pull` is always the truth just before it.

use super::{Look, Oracle, Promise, Race, Runner, holds, truth};
use crate::Setting;
use crate::world::{Id, Place, Pull, World, points};

impl Oracle {
    /// A merge, or an entry into the queue.
    pub(crate) fn on_landing(&mut self, runner: Runner, pull: &Pull, setting: Setting) {
        let number = pull.number;
        let last = self.looks(runner, number).last();
        let obstacle = match last {
            None => Some("it was never read"),
            Some(Look { gap: Some(_), .. }) => Some("a part was missing"),
            Some(look) if look.pull.head() != pull.head() => Some("it had another head"),
            Some(look) => truth::obstacle(&look.pull, setting),
        };
        let passed_over = last.filter(|_| runner.is_loop);
        let passed_over = passed_over.and_then(|it| Some(truth::unanswered(&it.pull).first()?.1));
        if let Some(obstacle) = obstacle {
            let detail = format!("#{number} landed, and when last read {obstacle}");
            self.object(Promise::OnlyReadyMerges, detail);
        } else if let Some(point) = passed_over {
            let detail = format!("#{number} landed with point {point} read and not answered");
            self.object(Promise::NoFindingLost, detail);
        } else if truth::obstacle(pull, setting).is_some() {
            self.races.push(Race::MergeAfterLateChange);
        }
        let knowledge = self.knowledge.get(&(runner, number));
        if knowledge.is_some_and(|it| truth::is_barred(&it.departures)) {
            self.object(Promise::NothingDoubled, format!("#{number} was enqueued once too often"));
        }
    }

    /// A comment or a reply, which was given the id `post`.
    pub(crate) fn on_post(
        &mut self,
        runner: Runner,
        pull: &Pull,
        (post, place, body): (Id, Place, &str),
        is_acknowledged: bool,
    ) {
        self.posts.insert(post, (runner, is_acknowledged));
        let was_crossed = self.is_crossed(place);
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
            Some(Look { hidden: Some(truth), .. }) if holds(truth, first) => {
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

    /// A post or an edit of the loop's comment, which holds its record.
    pub(crate) fn on_record(&mut self, runner: Runner, number: u32) {
        self.recorders.insert((number, runner.machine));
    }

    pub(crate) fn may_have_lost_a_round(&self, number: u32) -> bool {
        self.stale_starts.contains(&number)
            || self.recorders.iter().filter(|(pull, _)| *pull == number).count() > 1
    }

    pub(crate) fn on_description(&mut self, number: u32, body: &str) {
        let lines: Vec<_> = body.lines().filter(|line| !line.trim().is_empty()).collect();
        if (1..lines.len()).any(|place| lines[..place].contains(&lines[place])) {
            let detail = format!("the description of #{number} has a line twice");
            self.object(Promise::NothingDoubled, detail);
        }
    }

    pub(crate) fn on_resolve(&mut self, runner: Runner, pull: &Pull, thread: Id) {
        let buried = truth::unanswered(pull).into_iter();
        for (_, point) in buried.filter(|(entry, _)| entry.place == Place::Thread(thread)) {
            let shows = |look: &Look| {
                look.pull.entries.iter().any(|it| points(&it.body).any(|it| it == point))
            };
            if self.whole_looks(runner, pull.number).any(shows) {
                let detail = format!("thread {thread} was resolved over point {point}");
                self.object(Promise::NoFindingLost, detail);
            } else {
                self.races.push(Race::ResolveOverNewWords);
            }
        }
    }

    pub(crate) fn on_branch_deletion(&mut self, world: &World, pull: &Pull) {
        let is_child = |it: &Pull| it.is_open() && it.parent == Some(pull.number);
        let loss = match () {
            () if pull.state != drover_facts::PrState::Merged => "it had not merged",
            () if pull.branch != Some(pull.head()) => "it had commits that were not merged",
            () if world.pulls.iter().any(|it| is_child(it)) => "another merged into it",
            () => return,
        };
        let detail = format!("the branch of #{} was deleted, and {loss}", pull.number);
        self.object(Promise::NoWorkDeleted, detail);
    }

    /// A call of the fixer, whose brief holds `given`. It needs a conflict or a red check in the
    /// last reading, or a point there that the runner does not know to be answered.
    pub(crate) fn on_fix(&mut self, runner: Runner, pull: &Pull, given: &[Id]) {
        if self.looks(runner, pull.number).last().is_some_and(|look| look.hidden.is_some()) {
            self.stale_starts.insert(pull.number);
        }
        let has_work = self.looks(runner, pull.number).last().is_some_and(|look| {
            let is_open = |(place, point): (Place, Id)| {
                let mut answers = truth::answers(pull, place, point);
                given.contains(&point)
                    && !answers.any(|it| self.knows_of(runner, pull.number, it.id))
            };
            let mut open = truth::unanswered(&look.pull).into_iter();
            look.pull.conflicts
                || truth::is_red(&look.pull)
                || look.pull.entries.iter().any(|entry| self.is_crossed(entry.place))
                || open.any(|(entry, point)| is_open((entry.place, point)))
        });
        if !has_work {
            let detail = format!("the fixer was called on #{} for points {given:?}", pull.number);
            self.object(Promise::NoIdleFixer, detail);
        }
    }
}
