//! What people do: at any moment, and when Drover has rightly left something to them.

use drover_facts::PrState;

use super::{Author, Departure, Id, Place, Pull, Thread, Workflow, World, tag};
use crate::oracle::truth;
use crate::{Conclusion, Event, Reviewer};

const MAINTAINER: Author = Author::Reviewer(Reviewer::Maintainer);

impl World {
    /// Plays an event, unless the pull request is in no state for it.
    pub(crate) fn happen(&mut self, number: u32, event: Event) {
        let (id, now, pull) = (self.new_id(), self.now, self.pull(number).clone());
        match event {
            Event::Push(tests) if pull.branch.is_some() => _ = self.push(number, id, tests),
            Event::MoveBase => self.move_trunk(),
            _ if !pull.is_open() => {}
            Event::Push(_) => {}
            Event::Rerun(tests) => self.change(number).start(id, Workflow::Test, tests, now),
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
                let pull = self.change(number);
                (pull.conflicts, pull.behind) = (true, pull.behind + 1);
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
        let is_unclear = matches!(pull.conclusion(), Conclusion::Stale | Conclusion::Novel);
        let wants_push = is_out_of_rounds || truth::is_barred(&pull.departures);
        let chores = [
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

    /// Adds to the last change, so that no reading falls between the two.
    fn amend(&mut self, number: u32) -> &mut Pull {
        std::sync::Arc::make_mut(&mut self.pulls[number as usize - 1])
    }
}

/// The opening words decide a finding's key, so some points are duplicates and some edits keep it.
fn point(id: Id) -> String {
    let subject = ["pool", "socket", "file", "cursor"][id as usize / 3 % 4];
    format!("Close the {subject} before the worker exits, or it will leak. {}", tag(id))
}
