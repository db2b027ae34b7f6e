//! What people do: at any moment, and when Drover has rightly left something to them.

use std::time::Duration;

use drover_facts::PrState;

use super::pull::{Author, Departure, Entry, Id, Place, Pull, Thread, Workflow, tag};
use super::repository::World;
use super::truth;
use crate::event::{Conclusion, Event, Hold, Reviewer};

const MAINTAINER: Author = Author::Reviewer(Reviewer::Maintainer);

impl World {
    /// Plays an event, unless the pull request is in no state for it.
    pub(crate) fn happen(&mut self, number: u32, event: Event) {
        let (id, now, pull) = (self.new_id(), self.now, self.pull(number).clone());
        match event {
            Event::Push(tests) if pull.branch.is_some() => {
                self.push(number, id, None, tests);
                self.worktrees[number as usize - 1].pushed = id;
            }
            Event::MoveBase => self.move_trunk(id, None),
            Event::BreakBase(seconds) => self.break_trunk(id, Duration::from_secs(seconds.into())),
            Event::Work(work) => self.worktrees[number as usize - 1].work.push(work),
            Event::Flake => self.flakes += 1,
            _ if !pull.is_open() => {}
            Event::Spoil => {
                self.breaks.push(([pull.first_change(), id], None));
                self.move_trunk(id, None);
            }
            Event::Clash(other) => {
                let other = self.pull(other).clone();
                // What has been tested cannot come to fail afterwards.
                let is_untested = self.pulls.iter().all(|it| it.batch.is_none());
                if other.is_open() && other.number != number && is_untested {
                    self.breaks.push(([pull.first_change(), other.first_change()], None));
                }
            }
            Event::Push(_) => {}
            Event::Rerun(tests) => self.start(number, id, Workflow::Test, tests),
            Event::Thread(opener) => {
                self.write(number, Author::Reviewer(opener), Place::Thread(id), &point(id));
                self.amend(number).threads.push(Thread { id, opener, is_resolved: false });
            }
            Event::FollowUp => {
                let Some(Thread { id: thread, opener, .. }) = pull.threads.last() else { return };
                self.write(number, Author::Reviewer(*opener), Place::Thread(*thread), &point(id));
                let threads = &mut self.amend(number).threads;
                threads.last_mut().into_iter().for_each(|thread| thread.is_resolved = false);
            }
            Event::Edit => {
                let mut entries = self.change(number).entries.iter_mut();
                if let Some(entry) =
                    entries.rfind(|it| it.author != Author::Drover && it.place != Place::Approval)
                {
                    (entry.body, entry.edited_at) = (point(id), Some(now));
                }
            }
            Event::Remark => _ = self.write(number, MAINTAINER, Place::Conversation, &point(id)),
            Event::RequestChanges => {
                self.write(number, MAINTAINER, Place::ChangeRequest, &point(id));
            }
            Event::Approve => _ = self.write(number, MAINTAINER, Place::Approval, ""),
            Event::ToggleDraft => {
                let pull = self.change(number);
                (pull.is_draft, pull.queued_until) = (!pull.is_draft, None);
            }
            Event::Conflict => {
                self.move_trunk(id, None);
                self.amend(number).conflicts = true;
            }
            Event::Hold(Hold::Label) => {
                let pull = self.change(number);
                pull.labelled_at.extend(pull.label.is_none().then_some(now));
                pull.label.get_or_insert(id);
            }
            Event::Hold(Hold::Title) => _ = self.change(number).title_mark.get_or_insert(id),
            Event::Hold(Hold::Comment) => {
                self.write(number, MAINTAINER, Place::Conversation, truth::STOP);
            }
            Event::Lift => {
                let pull = self.change(number);
                (pull.label, pull.title_mark) = (None, None);
                if !truth::holds(pull).is_empty() {
                    self.write(number, MAINTAINER, Place::Conversation, truth::GO);
                }
            }
            Event::Eject => self.change(number).fates.push(Departure::Ejected),
            Event::Dequeue => self.change(number).fates.push(Departure::Dequeued),
            Event::Close => {
                let pull = self.change(number);
                (pull.state, pull.queued_until) = (PrState::Closed, None);
            }
        }
    }

    /// Does what only a person may, and none of Drover's work. Says whether there was anything.
    /// `is_out_of_rounds` is the loop's request for a push, after which it counts afresh.
    pub(crate) fn tend(&mut self, number: u32, is_out_of_rounds: bool) -> bool {
        let pull = self.pull(number).clone();
        if !pull.is_open() {
            return false;
        }
        // Drover leaves it to the author when a child conflicts with its squashed parent's base.
        let squash = pull.retargeted.and_then(|(parent, _)| self.pull(parent).merge_commit);
        let lacks_squash = squash.is_some_and(|it| !self.graph.contains(pull.head(), it));
        if self.setting.has_train || (pull.conflicts && lacks_squash) {
            self.mend(&pull);
        }
        let unanswered = truth::unanswered(&pull);
        let is_answered = |place| unanswered.iter().all(|(entry, _)| entry.place != place);
        self.resolve_answered(number, |thread| {
            thread.opener != Reviewer::Bot || truth::is_deferred(&pull, thread.id)
        });
        if pull.parent.is_some_and(|parent| self.has_left_its_child(parent)) {
            self.retarget(number);
        }
        let wants_approval = match pull.verdict() {
            Some(verdict) => verdict == Place::ChangeRequest && is_answered(verdict),
            None => self.setting.needs_approval,
        };
        let is_unclear = matches!(pull.conclusion(), Conclusion::Stale | Conclusion::Novel)
            || lacks_a_run(&pull);
        // No event dates a hold in the title, or one that stands again since its `/unhold` was edited
        // away. Drover cannot tell its removal for those from a person's, and leaves it out.
        let is_undated = |from, to| {
            let is_edited = |it: &Entry| it.edited_at.is_some_and(|at| (from..=to).contains(&at));
            pull.title_mark.is_some() || pull.entries.iter().any(is_edited)
        };
        let is_left_out = (pull.departures.iter())
            .any(|it| matches!(*it, Departure::Withdrawn(from, to) if is_undated(from, to)));
        let wants_push = is_out_of_rounds || is_left_out || truth::is_barred(&pull.departures);
        let chores = [
            (!truth::holds(&pull).is_empty(), Event::Lift),
            (pull.is_draft, Event::ToggleDraft),
            (wants_approval, Event::Approve),
            (is_unclear, Event::Rerun(Conclusion::Success)),
            (wants_push, Event::Push(Conclusion::Success)),
        ];
        for (_, event) in chores.into_iter().filter(|(is_due, _)| *is_due) {
            self.happen(number, event);
        }
        self.pull(number).version != pull.version
    }

    /// With no fixer, its author mends a conflict, a red run and what a train has ejected it for.
    fn mend(&mut self, pull: &Pull) {
        let is_ejected =
            pull.entries.iter().any(|it| truth::ejected(&it.body) == Some(pull.head()));
        let has_failed = pull.standing_runs().any(|run| run.result() == Some(Conclusion::Failure));
        let (commit, base) = (self.new_id(), self.trunk_tip());
        if (pull.conflicts || has_failed || is_ejected) && !self.is_broken(&[base]) {
            let own = self.breaks.iter_mut().filter(|it| it.0.contains(&pull.first_change()));
            own.for_each(|(_, mend)| _ = mend.get_or_insert(commit));
            self.push(pull.number, commit, None, Conclusion::Success);
            let merge = self.new_id();
            self.push(pull.number, merge, Some(base), Conclusion::Success);
        }
    }

    /// Resolves the chosen threads in which nothing waits for an answer. Says whether there were any.
    pub(crate) fn resolve_answered(
        &mut self,
        number: u32,
        is_chosen: impl Fn(&Thread) -> bool,
    ) -> bool {
        let pull = self.pull(number).clone();
        let unanswered = truth::unanswered(&pull);
        for (place, thread) in pull.threads.iter().enumerate() {
            let waits = unanswered.iter().any(|(entry, _)| entry.place == Place::Thread(thread.id));
            if pull.is_open() && !thread.is_resolved && !waits && is_chosen(thread) {
                self.change(number).threads[place].is_resolved = true;
            }
        }
        self.pull(number).version != pull.version
    }

    /// Whether it was closed, or its branch has moved on since it merged.
    fn has_left_its_child(&self, parent: u32) -> bool {
        let parent = self.pull(parent);
        let has_moved_on = parent.branch.is_some_and(|tip| tip != parent.head());
        parent.state == PrState::Closed || has_moved_on
    }
}

/// Whether no run that could count has begun, and no update is due that would start one.
fn lacks_a_run(pull: &Pull) -> bool {
    let since = pull.retargeted.map(|(_, at)| at);
    let mut runs = pull.standing_runs().filter(|run| run.conclusion != Conclusion::Skipped);
    match runs.next_back() {
        None => true,
        Some(last) => Some(last.began_at) <= since && pull.behind == 0,
    }
}

/// The opening words decide a finding's key, so some points are duplicates and some edits keep it.
fn point(id: Id) -> String {
    let subject = ["pool", "socket", "file", "cursor"][id as usize / 3 % 4];
    format!("Close the {subject} before the worker exits, or it will leak. {}", tag(id))
}
