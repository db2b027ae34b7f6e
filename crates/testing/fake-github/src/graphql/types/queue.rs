//! Merge queues, their events in the timeline, and native stacks.

use super::scope::{InPull, InRepo};
use crate::graphql::value::{Field, Value};
use crate::model::{Event, EventKind, QueueEvent, Stack};

impl<'a> InRepo<'a> {
    pub(super) fn merge_queue(self, branch: &str) -> Option<Value<'a>> {
        let (name, branch) = self.repo.branches.get_key_value(branch)?;
        let queue = branch.queue.as_ref()?;
        Some(object!("MergeQueue", |field| {
            "id" => self.id("MQ", name),
            "url" => self.url(&format!("/queue/{name}")),
            "repository" => self.repository(),
            "configuration" => {
                object!("MergeQueueConfiguration", { "mergeMethod" => queue.method, })
            },
            "entries" => self.context.page("MergeQueueEntry", field, &queue.entries, move |entry| {
                self.at(&self.repo.pulls[&entry.number]).queue_entry().into()
            }),
        }))
    }

    pub(super) fn stack(self, stack: &'a Stack) -> Value<'a> {
        object!("PullRequestStack", |field| {
            "id" => self.id("PRS", stack.number),
            "number" => stack.number,
            "size" => stack.pulls.len(),
            "baseRefName" => &stack.base,
            "entries" => self.context.page("PullRequestStackEntry", field, &stack.pulls, move |number| {
                self.at(&self.repo.pulls[number]).stack_entry().into()
            }),
        })
    }
}

impl<'a> InPull<'a> {
    /// The fields of a `PullRequest` that say how it will land.
    pub(super) fn landing(self, field: Field<'_>) -> Option<Value<'a>> {
        let Self { repo, pull, .. } = self;
        Some(match field.name {
            "isMergeQueueEnabled" => repo.queue_for(pull).is_some().into(),
            "isInMergeQueue" => repo.queue_entry(pull).is_some().into(),
            "mergeQueue" => self.merge_queue().into(),
            "mergeQueueEntry" => self.queue_entry().into(),
            "stack" => repo.stack_of(pull.number).map(|stack| self.up().stack(stack)).into(),
            "stackEntry" => self.stack_entry().into(),
            "timelineItems" => self.timeline(field),
            _ => return None,
        })
    }

    fn merge_queue(self) -> Option<Value<'a>> {
        let stack = self.repo.stack_of(self.pull.number);
        self.up().merge_queue(stack.map_or(&self.pull.base_branch, |stack| &stack.base))
    }

    pub(super) fn queue_entry(self) -> Option<Value<'a>> {
        let (position, entry) = self.repo.queue_entry(self.pull)?;
        Some(object!("MergeQueueEntry", {
            "id" => self.up().id("MQE", entry.number),
            "position" => position,
            "state" => entry.state,
            "enqueuedAt" => entry.enqueued_at,
            "enqueuer" => self.context.actor(&entry.enqueuer),
            "headCommit" => self.up().commit_at(&entry.commit),
            "jump" | "solo" => false,
            "mergeQueue" => self.merge_queue(),
            "pullRequest" => self.pull_request(),
        }))
    }

    pub(super) fn stack_entry(self) -> Option<Value<'a>> {
        let number = self.pull.number;
        let stack = self.repo.stack_of(number)?;
        Some(object!("PullRequestStackEntry", {
            "id" => self.up().id("PRSE", number),
            "position" => stack.pulls.iter().position(|it| *it == number).map(|index| index + 1),
            "pullRequest" => self.pull_request(),
            "stack" => self.up().stack(stack),
        }))
    }

    /// The timeline holds commits, comments, reviews, queue events and each [`Event`].
    fn timeline(self, field: Field<'_>) -> Value<'a> {
        #[derive(Clone, Copy)]
        enum Item<'a> {
            Commit(&'a str),
            Comment(&'a crate::Comment),
            Review(&'a crate::Review),
            Queue(&'a QueueEvent),
            Other(&'a Event),
        }
        let pull = self.pull;
        let commits = pull.commits.iter().filter_map(|oid| self.repo.commits.get(oid));
        let commits =
            commits.map(|it| (it.committed_at, "PULL_REQUEST_COMMIT", Item::Commit(&it.oid)));
        let comments =
            pull.comments.iter().map(|it| (it.created_at, "ISSUE_COMMENT", Item::Comment(it)));
        let reviews = pull
            .reviews
            .iter()
            .filter_map(|it| Some((it.published_at?, "PULL_REQUEST_REVIEW", Item::Review(it))));
        let events = pull.queue_events.iter().map(|it| {
            let kind = if it.removed {
                "REMOVED_FROM_MERGE_QUEUE_EVENT"
            } else {
                "ADDED_TO_MERGE_QUEUE_EVENT"
            };
            (it.created_at, kind, Item::Queue(it))
        });
        let others =
            pull.events.iter().map(|it| (it.created_at, names(&it.kind).0, Item::Other(it)));
        let since = field.text("since").and_then(|text| text.parse::<crate::Time>().ok());
        let mut items: Vec<_> =
            commits.chain(comments).chain(reviews).chain(events).chain(others).collect();
        items.retain(|(at, kind, _)| {
            field.admits("itemTypes", kind) && since.is_none_or(|since| *at >= since)
        });
        items.sort_by_key(|(at, ..)| *at);
        self.context.page("PullRequestTimelineItems", field, items, move |(.., item)| match item {
            Item::Commit(oid) => self.pull_commit(oid),
            Item::Comment(comment) => self.issue_comment(comment),
            Item::Review(review) => self.review(review),
            Item::Queue(event) => self.queue_event(event),
            Item::Other(event) => self.event(event),
        })
    }

    pub(super) fn event(self, event: &'a Event) -> Value<'a> {
        let (first, second) = match &event.kind {
            EventKind::BaseChanged(from, to) | EventKind::BaseChangedAutomatically(from, to) => {
                (from.as_str(), to.as_str())
            }
            EventKind::Labeled(name) | EventKind::ReviewRequested(name) => (name.as_str(), ""),
            EventKind::ReadyForReview => ("", ""),
        };
        object!(names(&event.kind).1, {
            "id" => self.id("EV", event.id),
            "createdAt" => event.created_at,
            "actor" => self.context.actor(&event.actor),
            "previousRefName" | "oldBase" => first,
            "currentRefName" | "newBase" => second,
            "label" => self.up().label(first),
            "requestedReviewer" => self.context.actor(first),
            "pullRequest" => self.pull_request(),
        })
    }

    pub(super) fn queue_event(self, event: &'a QueueEvent) -> Value<'a> {
        object!(if event.removed { "RemovedFromMergeQueueEvent" } else { "AddedToMergeQueueEvent" }, {
            "id" => self.id("MQEV", event.id),
            "createdAt" => event.created_at,
            "actor" => self.context.actor(&event.actor),
            "enqueuer" => self.context.user(&event.actor),
            "reason" => event.reason.as_ref(),
            "beforeCommit" => self.up().commit_at(&event.commit),
            "mergeQueue" => self.merge_queue(),
            "pullRequest" => self.pull_request(),
        })
    }
}

/// An event's word in `itemTypes`, and its type.
fn names(kind: &EventKind) -> (&'static str, &'static str) {
    match kind {
        EventKind::BaseChanged(..) => ("BASE_REF_CHANGED_EVENT", "BaseRefChangedEvent"),
        EventKind::BaseChangedAutomatically(..) => {
            ("AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT", "AutomaticBaseChangeSucceededEvent")
        }
        EventKind::ReadyForReview => ("READY_FOR_REVIEW_EVENT", "ReadyForReviewEvent"),
        EventKind::Labeled(_) => ("LABELED_EVENT", "LabeledEvent"),
        EventKind::ReviewRequested(_) => ("REVIEW_REQUESTED_EVENT", "ReviewRequestedEvent"),
    }
}
