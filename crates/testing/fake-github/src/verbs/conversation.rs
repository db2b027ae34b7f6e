//! Verbs for comments, reviews and threads.

use super::Pr;
use crate::model::{Comment, EventKind, Review, ReviewState, Thread};

impl Pr<'_> {
    /// Posts a conversation comment.
    pub fn comment(&mut self, author: &str, body: &str) -> &mut Comment {
        let comment = self.write(author, body);
        self.touched().comments.push_mut(comment)
    }

    /// Submits a review at the present head. If the author has a draft, this publishes it.
    pub fn review(&mut self, author: &str, state: ReviewState, body: &str) -> &mut Review {
        let place = self.draft_of(author).unwrap_or_else(|| self.start_review(author));
        self.reviews[place].body = body.into();
        if state == ReviewState::Pending {
            return &mut self.reviews[place];
        }
        let now = Some(self.clock.now());
        let mut review = self.reviews.remove(place);
        review.state = state;
        review.published_at = now;
        let inline = self.threads.iter_mut().flat_map(|thread| &mut thread.comments);
        for comment in inline.filter(|comment| comment.review_id == Some(review.id)) {
            comment.published_at = now;
        }
        self.review_requests.retain(|requested| requested != author);
        self.touched().reviews.push_mut(review)
    }

    /// Approves.
    pub fn approve(&mut self, author: &str) -> &mut Review {
        self.review(author, ReviewState::Approved, "")
    }

    /// Requests changes.
    pub fn request_changes(&mut self, author: &str, body: &str) -> &mut Review {
        self.review(author, ReviewState::ChangesRequested, body)
    }

    /// Starts a pending review. The author's threads and replies join it, unseen by others, until
    /// [`review`](Self::review) submits it.
    pub fn draft_review(&mut self, author: &str) -> &mut Review {
        self.review(author, ReviewState::Pending, "")
    }

    /// Asks `alice`, `name[bot]` or `org/team` for a review.
    pub fn request_review(&mut self, reviewer: &str) -> &mut Self {
        if !self.review_requests.iter().any(|requested| requested == reviewer) {
            self.review_requests.push(reviewer.into());
        }
        self.happened(EventKind::ReviewRequested(reviewer.into()), crate::VIEWER)
    }

    /// Opens a thread, in the author's draft review or else in an empty `COMMENTED` one.
    pub fn thread(&mut self, author: &str, path: &str, line: u64, body: &str) -> &mut Thread {
        let thread = Thread {
            id: self.clock.id(),
            path: path.into(),
            line: Some(line),
            start_line: None,
            resolved_by: None,
            outdated: false,
            comments: vec![self.write_inline(author, body)],
        };
        self.threads.push_mut(thread)
    }

    /// Replies in the thread at that index, in the author's draft review or else in an empty
    /// `COMMENTED` one.
    pub fn reply(&mut self, thread: usize, author: &str, body: &str) -> &mut Comment {
        let comment = self.write_inline(author, body);
        self.threads[thread].comments.push_mut(comment)
    }

    /// Reacts to the description with, say, `THUMBS_UP` or `EYES`.
    pub fn react(&mut self, login: &str, content: &str) -> &mut Self {
        let now = self.clock.now();
        self.reactions.push((login.into(), content.into(), now));
        self
    }

    fn write(&self, author: &str, body: &str) -> Comment {
        Comment::new(&self.clock, author, body, &self.head)
    }

    fn write_inline(&mut self, author: &str, body: &str) -> Comment {
        let mut comment = self.write(author, body);
        if let Some(draft) = self.draft_of(author) {
            comment.published_at = None;
            comment.review_id = Some(self.reviews[draft].id);
        } else {
            let wrapper = Review { state: ReviewState::Commented, text: self.write(author, "") };
            comment.review_id = Some(wrapper.id);
            self.review_requests.retain(|requested| requested != author);
            self.touched().reviews.push(wrapper);
        }
        comment
    }

    fn draft_of(&self, author: &str) -> Option<usize> {
        let pending = |review: &Review| review.state == ReviewState::Pending;
        self.reviews.iter().position(|review| pending(review) && review.author == author)
    }

    fn start_review(&mut self, author: &str) -> usize {
        let text = Comment { published_at: None, ..self.write(author, "") };
        self.reviews.push(Review { state: ReviewState::Pending, text });
        self.reviews.len() - 1
    }
}
