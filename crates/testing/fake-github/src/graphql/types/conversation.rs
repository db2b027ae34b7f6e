//! Comments, reviews and threads.

use super::scope::InPull;
use crate::graphql::value::{Field, Value};
use crate::model::{Comment, Review, ReviewState, Thread};

impl<'a> InPull<'a> {
    /// The fields of a `PullRequest` that hold what people have said.
    pub(super) fn conversation(self, field: Field<'_>) -> Option<Value<'a>> {
        let (Self { context, repo, pull }, viewer) = (self, self.viewer());
        let reviews = |reviews: Vec<&'a Review>| {
            context.page("PullRequestReview", field, reviews, move |it| self.review(it))
        };
        Some(match field.name {
            "comments" => {
                let mut comments: Vec<_> = pull.comments.iter().collect();
                if let Some((_, descending)) = field.order() {
                    comments.sort_by_key(|comment| comment.updated_at());
                    if descending {
                        comments.reverse();
                    }
                }
                context.page("IssueComment", field, comments, move |it| self.issue_comment(it))
            }
            "totalCommentsCount" => {
                let inline = pull.inline_comments().filter(|(_, it)| it.published_at.is_some());
                let bodies = pull
                    .reviews
                    .iter()
                    .filter(|it| it.published_at.is_some() && !it.body.is_empty());
                (pull.comments.len() + inline.count() + bodies.count()).into()
            }
            "reviews" => {
                let wanted = |review: &&Review| {
                    review.is_visible_to(viewer)
                        && field.admits("states", review.state.word())
                        && field.admits("author", &review.author)
                };
                reviews(pull.reviews.iter().filter(wanted).collect())
            }
            "latestReviews" => {
                let mut latest = pull.latest_reviews(|state| state != ReviewState::Pending);
                latest.retain(|it| {
                    it.author != pull.author && !pull.review_requests.contains(&it.author)
                });
                reviews(latest)
            }
            "latestOpinionatedReviews" => {
                let mut latest = pull.verdicts();
                latest.retain(|it| !field.flag("writersOnly") || repo.is_writer(&it.author));
                reviews(latest)
            }
            "viewerLatestReview" => {
                pull.reviews.iter().rfind(|it| it.author == viewer).map(|it| self.review(it)).into()
            }
            "reviewRequests" => {
                context.page("ReviewRequest", field, &pull.review_requests, move |it| {
                    self.review_request(it)
                })
            }
            "reviewThreads" => {
                let visible = pull.threads.iter().filter(|thread| thread.is_visible_to(viewer));
                context.page("PullRequestReviewThread", field, visible, move |it| self.thread(it))
            }
            _ => return None,
        })
    }

    pub(super) fn review_request(self, reviewer: &'a str) -> Value<'a> {
        object!("ReviewRequest", {
            "id" => self.up().id("RR", format_args!("{}_{reviewer}", self.pull.number)),
            "asCodeOwner" => false,
            "requestedReviewer" => self.context.actor(reviewer),
            "pullRequest" => self.pull_request(),
        })
    }

    /// The fields that the three kinds of text share.
    fn text(self, comment: &'a Comment, field: Field<'_>) -> Value<'a> {
        let is_own = comment.author == self.viewer();
        match field.name {
            "databaseId" => comment.id.into(),
            "fullDatabaseId" => comment.id.to_string().into(),
            "author" => self.context.actor(&comment.author),
            "authorAssociation" => self.repo.association(&comment.author).into(),
            "body" | "bodyText" => comment.body.as_str().into(),
            "createdAt" => comment.created_at.into(),
            "publishedAt" => comment.published_at.into(),
            "updatedAt" => comment.updated_at().into(),
            "lastEditedAt" => comment.edited_at.into(),
            "editor" => comment.edited_at.map(|_| self.context.actor(&comment.author)).into(),
            "includesCreatedEdit" => comment.edited_at.is_some().into(),
            "isMinimized" => comment.minimized.is_some().into(),
            "minimizedReason" => comment.minimized.as_ref().into(),
            "viewerDidAuthor" => is_own.into(),
            "viewerCanUpdate" | "viewerCanDelete" => (is_own || self.repo.can_write()).into(),
            "pullRequest" => self.pull_request(),
            "repository" => self.up().repository(),
            _ => self.context.reactable(&comment.reactions, field),
        }
    }

    pub(super) fn issue_comment(self, comment: &'a Comment) -> Value<'a> {
        object!("IssueComment", |field| {
            "id" => self.id("IC", comment.id),
            "url" => self.url(&format!("#issuecomment-{}", comment.id)),
            _ => self.text(comment, field)
        })
    }

    pub(super) fn review(self, review: &'a Review) -> Value<'a> {
        object!("PullRequestReview", |field| {
            "id" => self.id("PRR", review.id),
            "url" => self.url(&format!("#pullrequestreview-{}", review.id)),
            "state" => review.state,
            "submittedAt" => review.published_at,
            "commit" => self.up().commit_at(&review.commit),
            "authorCanPushToRepository" => self.repo.is_writer(&review.author),
            "comments" => {
                let own =
                    self.pull.inline_comments().filter(|(_, it)| it.review_id == Some(review.id));
                self.context.page("PullRequestReviewComment", field, own, move |(thread, it)| {
                    self.inline_comment(thread, it)
                })
            },
            _ => self.text(review, field)
        })
    }

    pub(super) fn thread(self, thread: &'a Thread) -> Value<'a> {
        self.context.read_deeply(&self.pull.head);
        let may_resolve = self.repo.can_write() || self.pull.author == self.viewer();
        object!("PullRequestReviewThread", |field| {
            "id" => self.id("PRRT", thread.id),
            "isResolved" | "isCollapsed" => thread.is_resolved(),
            "resolvedBy" => thread.resolved_by.as_ref().map(|login| self.context.user(login)),
            "isOutdated" => thread.outdated,
            "diffSide" => "RIGHT",
            "viewerCanReply" => !self.pull.locked || self.repo.can_write(),
            "viewerCanResolve" => may_resolve && !thread.is_resolved(),
            "viewerCanUnresolve" => may_resolve && thread.is_resolved(),
            "pullRequest" => self.pull_request(),
            "repository" => self.up().repository(),
            "comments" => {
                let visible = thread.comments.iter().filter(|it| it.is_visible_to(self.viewer()));
                self.context.page("PullRequestReviewComment", field, visible, move |it| {
                    self.inline_comment(thread, it)
                })
            },
            _ => place(thread, field).unwrap_or(Value::Unmodelled)
        })
    }

    pub(super) fn inline_comment(self, thread: &'a Thread, comment: &'a Comment) -> Value<'a> {
        object!("PullRequestReviewComment", |field| {
            "id" => self.id("PRRC", comment.id),
            "url" => self.url(&format!("#discussion_r{}", comment.id)),
            "state" => if comment.published_at.is_some() { "SUBMITTED" } else { "PENDING" },
            "draftedAt" => comment.created_at,
            "outdated" => thread.outdated,
            "diffHunk" => format!("@@ -{0},1 +{0},1 @@", thread.line.unwrap_or(1)),
            "originalCommit" => self.up().commit_at(&comment.commit),
            "commit" => {
                self.up().commit_at(if thread.outdated { &comment.commit } else { &self.pull.head })
            },
            "replyTo" => {
                let first = thread.comments.first().filter(|first| first.id != comment.id);
                first.map(|first| self.inline_comment(thread, first))
            },
            "pullRequestReview" => {
                let review = self.pull.reviews.iter().find(|it| Some(it.id) == comment.review_id);
                review.map(|review| self.review(review))
            },
            _ => place(thread, field).unwrap_or_else(|| self.text(comment, field))
        })
    }
}

/// The fields that say where a thread or one of its comments is.
fn place<'a>(thread: &Thread, field: Field<'_>) -> Option<Value<'a>> {
    Some(match field.name {
        "path" => thread.path.as_str().into(),
        "line" => thread.live(thread.line).into(),
        "startLine" => thread.live(thread.start_line).into(),
        "originalLine" => thread.line.into(),
        "originalStartLine" => thread.start_line.into(),
        "subjectType" => thread.line.map_or("FILE", |_| "LINE").into(),
        _ => return None,
    })
}
