//! Comments, reviews and threads.

use drover_facts::{
    Activity, ActivityKind, Actor, Location, ReviewRequest, ReviewState, Section, Thread, build,
};

use super::nodes::{count, nodes};
use crate::github::wire::{self, word};

pub(super) fn convert(
    comments: wire::CommentPage,
    reviews: Option<wire::ReviewPage>,
    wire_threads: wire::ThreadPage,
) -> (Section<Vec<Activity>>, Section<Vec<Thread>>) {
    let mut activity = Section::<Vec<Activity>>::default();
    let mut threads = Section::<Vec<Thread>>::default();

    let mut entries: Vec<_> =
        nodes(comments.nodes, &mut activity).into_iter().map(comment).collect();
    entries
        .extend(nodes(reviews.and_then(|page| page.nodes), &mut activity).into_iter().map(review));
    for wire in nodes(wire_threads.nodes, &mut threads) {
        let thread = thread(&wire);
        let replies = nodes(wire.comments.nodes, &mut threads);
        entries.extend(replies.into_iter().map(|wire| reply(wire, &thread)));
        threads.seen_mut().push(thread);
    }
    if let Some(reason) = threads.gap() {
        activity.mark_unknown(reason);
    }
    *activity.seen_mut() = entries;
    (activity, threads)
}

pub(super) fn requests(page: Option<wire::RequestPage>) -> Section<Vec<ReviewRequest>> {
    let mut section = Section::default();
    let requests = nodes(page.and_then(|page| page.nodes), &mut section).into_iter();
    let accounts = requests.map(|request| request.requested_reviewer.and_then(reviewer));
    *section.seen_mut() =
        accounts.map(|it| it.map_or(ReviewRequest::Team, ReviewRequest::Account)).collect();
    section
}

/// `None` for a team.
pub(super) fn reviewer(wire: wire::Reviewer) -> Option<Actor> {
    match wire {
        wire::Reviewer::Bot(bot) => Some(Actor::bot(bot.login)),
        wire::Reviewer::User(user) => Some(Actor::person(user.login)),
        wire::Reviewer::Mannequin(user) => Some(Actor::person(user.login)),
        _ => None,
    }
}

pub(in crate::github) fn actor(account: wire::Account) -> Actor {
    match account.on {
        wire::AccountOn::Bot => Actor::bot(account.login),
        _ => Actor::person(account.login),
    }
}

pub(in crate::github) fn comment(wire: wire::CommentFacts) -> Activity {
    build!(Activity {
        id: wire.id,
        kind: ActivityKind::Comment,
        author: wire.author.map(actor),
        association: Some(word(&wire.author_association).into()),
        by_viewer: wire.viewer_did_author,
        is_hidden: wire.is_minimized,
        at: Some(wire.created_at),
        edited_at: wire.last_edited_at,
        body: wire.body,
        url: Some(wire.url),
    })
}

fn review(wire: wire::ReviewPageNodes) -> Activity {
    build!(Activity {
        id: wire.id,
        kind: ActivityKind::Review,
        author: wire.author.map(actor),
        association: Some(word(&wire.author_association).into()),
        by_viewer: wire.viewer_did_author,
        is_hidden: wire.is_minimized,
        at: wire.submitted_at,
        edited_at: wire.last_edited_at,
        body: wire.body,
        review_state: Some(word(&wire.state).into()),
        commit_sha: wire.commit.map(|commit| commit.oid),
        url: Some(wire.url),
    })
}

fn thread(wire: &wire::ThreadPageNodes) -> Thread {
    // An outdated thread has only its original lines, and the two pairs must not be mixed.
    let (start_line, line) = match wire.line {
        Some(line) => (wire.start_line, Some(line)),
        None => (wire.original_start_line, wire.original_line),
    };
    build!(Thread {
        id: wire.id.clone(),
        is_resolved: wire.is_resolved,
        is_outdated: wire.is_outdated,
        viewer_can_resolve: wire.viewer_can_resolve,
        location: build!(Location {
            path: wire.path.clone(),
            line: line.map(count),
            start_line: start_line.map(count),
        }),
    })
}

pub(in crate::github) fn reply(wire: wire::ReplyFacts, thread: &Thread) -> Activity {
    let review = wire.pull_request_review;
    let review_state = match wire.state {
        wire::PullRequestReviewCommentState::PENDING => Some(ReviewState::Pending),
        _ => review.as_ref().map(|review| word(&review.state).into()),
    };
    // `createdAt` can be the time of drafting, long before anyone else could read it.
    let submitted_at = review.as_ref().and_then(|review| review.submitted_at);
    build!(Activity {
        id: wire.id,
        kind: ActivityKind::ReviewComment,
        author: wire.author.map(actor),
        association: Some(word(&wire.author_association).into()),
        by_viewer: wire.viewer_did_author,
        is_hidden: wire.is_minimized,
        at: Some(wire.created_at).max(wire.published_at).max(submitted_at),
        edited_at: wire.last_edited_at,
        body: wire.body,
        review_state,
        review_id: review.map(|review| review.id),
        thread_id: Some(thread.id.clone()),
        commit_sha: wire.original_commit.map(|commit| commit.oid),
        location: Some(thread.location.clone()),
        url: Some(wire.url),
    })
}
