//! Comments, reviews and inline comments.

use std::thread;

use drover_facts::{Activity, ActivityKind, Actor, Location, ReviewState, Section, Thread, build};

use super::paging::Listing;
use super::threads::{self, Inline};
use super::{Gitea, wire};
use crate::{ForgeError, parallel};

/// All that was said on a pull request.
pub(super) struct Conversation {
    pub(super) activity: Section<Vec<Activity>>,
    pub(super) threads: Section<Vec<Thread>>,
    pub(super) reviews: Listing<wire::Review>,
    /// Whether we opened the pull request.
    pub(super) is_by_viewer: bool,
}

impl Gitea {
    pub(super) fn conversation(&self, pull: &wire::Pull) -> Conversation {
        let number = pull.number.to_string();
        let (comments, viewer, reviews) = thread::scope(|scope| {
            let comments = scope.spawn(|| self.list(|| self.get(&["issues", &number, "comments"])));
            let viewer = scope.spawn(|| self.viewer());
            let reviews = self.list::<wire::Review>(|| self.get(&["pulls", &number, "reviews"]));
            (parallel::join(comments), parallel::join(viewer), reviews)
        });
        let me = viewer.as_ref().ok();
        // A site admin is also shown other people's drafts.
        let written: Vec<_> = (reviews.rows.iter())
            .filter(|review| !review.is_request())
            .filter(|review| review.state() != ReviewState::Pending || is_ours(review, me))
            .collect();
        let mut inline = self.inline_comments(pull, &written, me);

        let mut threads = Section::from(threads::group(&mut inline.rows));
        let mut entries: Vec<_> = (comments.rows.iter().map(comment))
            .chain(written.into_iter().map(review))
            .chain(inline.rows.into_iter().map(|inline| inline.entry))
            .collect();
        entries.sort_by_key(|entry| entry.at);
        for entry in &mut entries {
            let is_mine = entry.author.as_ref().zip(me).is_some_and(|(who, me)| who.is_same(me));
            entry.by_viewer = is_mine || entry.is_draft();
        }
        let is_by_viewer = me.is_some() && wire::actor(pull.user.as_ref()).as_ref() == me;
        let associated = self.associate(&pull.base.repo.owner, &mut entries);

        let mut activity = Section::from(entries);
        for failure in reviews.failure.iter().chain(&inline.failure) {
            failure.mark(&mut threads);
            failure.mark(&mut activity);
        }
        comments.failure.inspect(|failure| failure.mark(&mut activity));
        // A token that may never know who is who can still read what was said.
        let unidentified = viewer.err().into_iter().chain(associated.err());
        unidentified.filter(ForgeError::is_transient).for_each(|error| error.mark(&mut activity));
        Conversation { activity, threads, reviews, is_by_viewer }
    }

    /// No endpoint lists them all, so each review that has any is asked. They come in order.
    fn inline_comments(
        &self,
        pull: &wire::Pull,
        reviews: &[&wire::Review],
        viewer: Option<&Actor>,
    ) -> Listing<Inline> {
        let number = pull.number.to_string();
        let reviews: Vec<_> = reviews.iter().filter(|review| review.comments_count > 0).collect();
        let read = |review: &&&wire::Review| {
            let request =
                self.get(&["pulls", &number, "reviews", &review.id.to_string(), "comments"]);
            self.read::<Option<Vec<wire::InlineComment>>>(&request)
        };
        let our_side = [wire::actor(pull.user.as_ref()), viewer.cloned()];
        let (mut found, mut failure) = (Vec::new(), None);
        let numbered = |(index, review)| (index, read(review));
        parallel::for_each(
            super::WORKERS,
            reviews.iter().enumerate(),
            numbered,
            |(index, comments): (usize, _)| match comments {
                Ok(comments) => found.extend(comments.into_iter().flatten().map(|comment| {
                    (comment.comment.id, inline(comment, reviews[index], &our_side))
                })),
                Err(error) => failure = Some(error),
            },
        );
        found.sort_by_key(|(id, inline)| (inline.entry.at, *id));
        Listing { rows: found.into_iter().map(|(_, inline)| inline).collect(), failure }
    }
}

/// Where the viewer is unknown, a draft that we are shown is taken to be ours.
fn is_ours(draft: &wire::Review, viewer: Option<&Actor>) -> bool {
    viewer.is_none() || wire::actor(draft.user.as_ref()).as_ref() == viewer
}

pub(super) fn comment(comment: &wire::Comment) -> Activity {
    build!(Activity {
        id: comment.id.to_string(),
        kind: ActivityKind::Comment,
        author: wire::actor(comment.user.as_ref()),
        at: Some(comment.created_at),
        edited_at: comment.updated_at.filter(|updated| *updated > comment.created_at),
        body: comment.body.clone(),
        url: comment.html_url.clone().filter(|url| !url.is_empty()),
    })
}

fn review(review: &wire::Review) -> Activity {
    let state = review.state();
    build!(Activity {
        id: review.id.to_string(),
        kind: ActivityKind::Review,
        author: wire::actor(review.user.as_ref()),
        at: (state != ReviewState::Pending).then_some(review.updated_at),
        body: review.body.clone(),
        review_state: Some(state),
        commit_sha: wire::known(&review.commit_id),
        url: review.html_url.clone().filter(|url| !url.is_empty()),
    })
}

fn inline(wire: wire::InlineComment, parent: &wire::Review, our_side: &[Option<Actor>]) -> Inline {
    let line = wire.position.max(wire.original_position);
    let line = u32::try_from(line).ok().filter(|line| *line > 0);
    let state = parent.state();
    let is_in_wrapper = state == ReviewState::Commented && parent.body.is_empty();

    let mut entry = comment(&wire.comment);
    entry.kind = ActivityKind::ReviewComment;
    // A drafted comment appears with its review; a reply from the web joins that review later.
    let appeared = wire.comment.created_at.max(parent.updated_at);
    entry.at = (state != ReviewState::Pending).then_some(appeared);
    // A push moves `updated_at`, so it is no sign of an edit.
    entry.edited_at = None;
    entry.review_state = Some(state);
    entry.review_id = Some(parent.id.to_string());
    entry.commit_sha = wire::known(&parent.commit_id);
    entry.location = Some(build!(Location { path: wire.path.clone(), line }));
    Inline {
        place: (wire.path, wire.position, wire.original_position),
        is_marked_resolved: wire.resolver.is_some(),
        is_our_reply: is_in_wrapper && entry.author.is_some() && our_side.contains(&entry.author),
        entry,
    }
}
