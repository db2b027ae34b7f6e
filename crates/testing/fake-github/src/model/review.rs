//! Comments, reviews and threads.

use std::ops::{Deref, DerefMut};

use super::{Clock, ReviewState, Time};

/// The login of a deleted account, which GraphQL shows as a null author.
pub(crate) const GHOST: &str = "ghost";

/// The GraphQL login of a bot, which the model spells `name[bot]` as REST does.
pub(crate) fn bot_name(login: &str) -> Option<&str> {
    login.strip_suffix("[bot]")
}

/// A conversation comment, an inline comment, or the text of a review.
#[derive(Clone, Debug)]
pub struct Comment {
    /// The database id.
    pub id: u64,
    /// `alice`, `name[bot]`, or `ghost` for a deleted account.
    pub author: String,
    /// What it says.
    pub body: String,
    /// When it was written.
    pub created_at: Time,
    /// When others could first see it; `None` while it is a draft.
    pub published_at: Option<Time>,
    /// When it was last edited.
    pub edited_at: Option<Time>,
    /// Why it is hidden, in lower case.
    pub minimized: Option<String>,
    /// Who reacted, with what (as in `THUMBS_UP`), and when.
    pub reactions: Vec<(String, String, Time)>,
    /// The head when it was written.
    pub commit: String,
    /// The review that an inline comment belongs to.
    pub review_id: Option<u64>,
    pub(crate) clock: Clock,
}

/// A review. It dereferences to its text, whose `published_at` is the time of submission.
#[derive(Clone, Debug)]
pub struct Review {
    /// Its verdict.
    pub state: ReviewState,
    /// Its author, body and times.
    pub text: Comment,
}

/// A review thread.
#[derive(Clone, Debug)]
pub struct Thread {
    /// The database id.
    pub id: u64,
    /// The file.
    pub path: String,
    /// The line, or `None` for the whole file.
    pub line: Option<u64>,
    /// The first line of a range.
    pub start_line: Option<u64>,
    /// Who resolved it, if anyone has.
    pub resolved_by: Option<String>,
    /// Whether its lines have since changed, so that only the original line is served.
    pub outdated: bool,
    /// Its comments, oldest first.
    pub comments: Vec<Comment>,
}

impl Comment {
    pub(crate) fn new(clock: &Clock, author: &str, body: &str, commit: &str) -> Self {
        Self {
            id: clock.id(),
            author: author.into(),
            body: body.into(),
            created_at: clock.now(),
            published_at: Some(clock.now()),
            edited_at: None,
            minimized: None,
            reactions: Vec::new(),
            commit: commit.into(),
            review_id: None,
            clock: clock.unpinned(),
        }
    }

    /// Replaces the body. The pull request's `updatedAt` stays as it was.
    pub fn edit(&mut self, body: &str) -> &mut Self {
        self.body = body.into();
        self.edited_at = Some(self.clock.now());
        self
    }

    /// Hides it, for a reason such as `outdated`.
    pub fn minimize(&mut self, reason: &str) -> &mut Self {
        self.minimized = Some(reason.into());
        self
    }

    /// Adds a reaction such as `THUMBS_UP` or `EYES`.
    pub fn react(&mut self, login: &str, content: &str) -> &mut Self {
        self.reactions.push((login.into(), content.into(), self.clock.now()));
        self
    }

    pub(crate) fn updated_at(&self) -> Time {
        self.published_at.into_iter().chain(self.edited_at).fold(self.created_at, Time::max)
    }

    pub(crate) fn is_visible_to(&self, login: &str) -> bool {
        self.published_at.is_some() || self.author == login
    }
}

impl Deref for Review {
    type Target = Comment;

    fn deref(&self) -> &Comment {
        &self.text
    }
}

impl DerefMut for Review {
    fn deref_mut(&mut self) -> &mut Comment {
        &mut self.text
    }
}

impl Thread {
    /// Resolves it, as the person who opened it.
    pub fn resolve(&mut self) -> &mut Self {
        self.resolved_by = self.comments.first().map(|comment| comment.author.clone());
        self
    }

    /// Opens it again.
    pub fn unresolve(&mut self) -> &mut Self {
        self.resolved_by = None;
        self
    }

    /// Marks it as outdated.
    pub fn outdate(&mut self) -> &mut Self {
        self.outdated = true;
        self
    }

    /// Whether it is resolved.
    pub fn is_resolved(&self) -> bool {
        self.resolved_by.is_some()
    }

    pub(crate) fn is_visible_to(&self, login: &str) -> bool {
        self.comments.first().is_some_and(|comment| comment.is_visible_to(login))
    }

    pub(crate) fn live(&self, line: Option<u64>) -> Option<u64> {
        line.filter(|_| !self.outdated)
    }
}
