//! Entering and leaving a merge queue.

use super::{Conclusion, PullRequest, Queue, QueueEntry, QueueEvent, QueueState, Repo};

const QUEUE_BOT: &str = "github-merge-queue[bot]";

impl Repo {
    pub(crate) fn queue_for(&self, pull: &PullRequest) -> Option<&Queue> {
        self.governing_branch(pull)?.queue.as_ref()
    }

    /// A pull request's position, from 1, and its entry.
    pub(crate) fn queue_entry(&self, pull: &PullRequest) -> Option<(usize, &QueueEntry)> {
        (1..).zip(&self.queue_for(pull)?.entries).find(|(_, entry)| entry.number == pull.number)
    }

    pub(crate) fn join_queue(&mut self, number: u64, by: &str) {
        let pull = self.pull_mut(number).clone();
        let base = self.stack_of(number).map_or(&pull.base_branch, |stack| &stack.base).clone();
        // The group's commit is on no real branch, so it takes none of the ids set aside.
        self.next_shas.push_front(self.clock.sha());
        let commit = self.new_commit(&[&self.tip(&base), &pull.head], "Merge group");
        self.record(number, by, &commit);
        let enqueued_at = self.clock.now();
        self.merge_queue(&base).entries.push(QueueEntry {
            number,
            state: QueueState::AwaitingChecks,
            commit,
            enqueuer: by.into(),
            enqueued_at,
            led_for: 0,
        });
    }

    /// Takes a pull request out of its queue, and returns its group's commit if it was in one.
    pub(crate) fn leave_queue(
        &mut self,
        number: u64,
        reason: Option<&str>,
        by: &str,
    ) -> Option<String> {
        let mut queues = self.branches.values_mut().filter_map(|branch| branch.queue.as_mut());
        let entry = queues.find_map(|queue| {
            let place = queue.entries.iter().position(|entry| entry.number == number)?;
            Some(queue.entries.remove(place))
        })?;
        let event = self.record(number, by, &entry.commit);
        (event.removed, event.reason) = (true, reason.map(Into::into));
        Some(entry.commit)
    }

    pub(crate) fn eject(&mut self, number: u64, reason: &str, failing: &[&str]) {
        let commit =
            self.leave_queue(number, Some(reason), QUEUE_BOT).expect("a queued pull request");
        for layer in self.layers_above(number) {
            self.leave_queue(layer, Some(reason), QUEUE_BOT);
        }
        let branch = format!("gh-readonly-queue/{}/pr-{number}", self.pulls[&number].base_branch);
        for name in failing {
            self.run_on(&commit, &branch, "CI")
                .event("merge_group")
                .check(name, Conclusion::Failure);
        }
    }

    /// Finishes the front entry of a branch's queue: it merges, unless it is set to fail.
    pub fn advance_queue(&mut self, branch: &str) {
        let queue = self.merge_queue(branch);
        let number = queue.entries.first().expect("a queue with an entry").number;
        let method = queue.method;
        if let Some(place) = queue.failures.iter().position(|(failing, _)| *failing == number) {
            let (_, check) = queue.failures.remove(place);
            self.eject(number, "failed_checks", &[&check]);
        } else if self.pulls[&number].conflicts {
            self.eject(number, "merge_conflict", &[]);
        } else {
            self.land(number, method, QUEUE_BOT);
        }
    }

    pub(crate) fn tick_queues(&mut self) {
        let mut due = Vec::new();
        for (name, branch) in &mut self.branches {
            if let Some(Queue { entries, auto_after: Some(wait), .. }) = &mut branch.queue
                && let Some(front) = entries.first_mut()
            {
                front.led_for += 1;
                due.extend((front.led_for > *wait).then(|| name.clone()));
            }
        }
        due.iter().for_each(|branch| self.advance_queue(branch));
    }

    fn record(&mut self, number: u64, by: &str, commit: &str) -> &mut QueueEvent {
        let event = QueueEvent {
            id: self.clock.id(),
            removed: false,
            reason: None,
            actor: by.into(),
            commit: commit.into(),
            created_at: self.clock.now(),
        };
        self.pull_mut(number).queue_events.push_mut(event)
    }
}
