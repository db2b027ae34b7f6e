//! Replies, edits and requests.

use std::collections::HashSet;

use drover_facts::{Activity, ActivityKind, PrFacts, ReviewState, Thread};
use serde_json::{Value, json};

use crate::ForgeError;
use crate::gitea::{Gitea, activity, wire};
use crate::http::{Method, Reply, Request};

impl Gitea {
    /// There is no endpoint for it. A review with one comment on the same line joins the thread.
    pub(crate) fn reply(
        &self,
        pr: &PrFacts,
        thread: &Thread,
        body: &str,
    ) -> Result<Activity, ForgeError> {
        let first = self.first_comment(pr, thread)?;
        let comment = json!({
            "path": first.path,
            "new_position": first.position,
            "old_position": first.original_position,
            "body": body,
        });
        let mut posted = self.post_inline(pr, comment)?;
        posted.thread_id = Some(thread.id.clone());
        Ok(posted)
    }

    /// Gitea has no comment on a whole file, so it goes on the first line.
    pub(crate) fn open_thread(
        &self,
        pr: &PrFacts,
        path: &str,
        body: &str,
    ) -> Result<Activity, ForgeError> {
        self.post_inline(pr, json!({ "path": path, "new_position": 1, "body": body }))
    }

    fn post_inline(&self, pr: &PrFacts, comment: Value) -> Result<Activity, ForgeError> {
        let number = pr.number.to_string();
        self.refuse_beside_a_draft(&number)?;
        let review = json!({ "event": "COMMENT", "body": "", "comments": [comment] });
        let review: wire::Review =
            self.submit(Method::POST, &["pulls", &number, "reviews"], review)?.json()?;

        // The reply is posted by now, whatever becomes of this read.
        let unread = |cause: String| ForgeError::Interrupted(cause);
        let review_id = review.id.to_string();
        let comments =
            self.comments_of(&number, &review_id).map_err(|error| unread(error.to_string()))?;
        let newest = comments.iter().map(|inline| &inline.comment).max_by_key(|it| it.id);
        let mut posted = activity::comment(newest.ok_or_else(|| unread("it is empty".into()))?);
        posted.kind = ActivityKind::ReviewComment;
        posted.by_viewer = true;
        posted.review_state = Some(review.state());
        posted.review_id = Some(review_id);
        Ok(posted)
    }

    pub(crate) fn resolve_threads(
        &self,
        pr: &PrFacts,
        ids: &[String],
    ) -> Result<Vec<Result<(), ForgeError>>, ForgeError> {
        self.expect_resolving()?;
        Ok(ids.iter().map(|id| self.mark(pr, id, "resolve")).collect())
    }

    pub(crate) fn unresolve_thread(&self, pr: &PrFacts, thread: &Thread) -> Result<(), ForgeError> {
        self.expect_resolving()?;
        self.mark(pr, &thread.id, "unresolve")
    }

    fn expect_resolving(&self) -> Result<(), ForgeError> {
        self.is_recent()?.then_some(()).ok_or(ForgeError::Unsupported("resolve a thread"))
    }

    /// Each review's part of a thread is marked at its first comment.
    fn mark(&self, pr: &PrFacts, thread: &str, verb: &str) -> Result<(), ForgeError> {
        let mut reviews = HashSet::new();
        let own = pr.activity.seen().iter().filter(|it| it.thread_id.as_deref() == Some(thread));
        own.filter(|comment| reviews.insert(&comment.review_id)).try_for_each(|first| {
            self.submit(Method::POST, &["pulls", "comments", &first.id, verb], json!({})).map(drop)
        })
    }

    pub(crate) fn set_body(&self, pr: &PrFacts, body: &str) -> Result<(), ForgeError> {
        let path = ["pulls", &pr.number.to_string()];
        self.submit(Method::PATCH, &path, json!({ "body": body })).map(drop)
    }

    pub(crate) fn edit_comment(&self, comment: &Activity, body: &str) -> Result<(), ForgeError> {
        let path = ["issues", "comments", &comment.id];
        self.submit(Method::PATCH, &path, json!({ "body": body })).map(drop)
    }

    pub(crate) fn request_review(&self, pr: &PrFacts, login: &str) -> Result<(), ForgeError> {
        let path = ["pulls", &pr.number.to_string(), "requested_reviewers"];
        self.submit(Method::POST, &path, json!({ "reviewers": [login] })).map(drop)
    }

    fn submit(&self, method: Method, path: &[&str], body: Value) -> Result<Reply, ForgeError> {
        self.http.send(&Request::write(method, self.url(path), Some(body)))?.success()
    }

    fn comments_of(
        &self,
        number: &str,
        review: &str,
    ) -> Result<Vec<wire::InlineComment>, ForgeError> {
        let request = self.get(&["pulls", number, "reviews", review, "comments"]);
        Ok(self.read::<Option<_>>(&request)?.unwrap_or_default())
    }

    /// The facts do not say which side of the diff a thread is on.
    fn first_comment(
        &self,
        pr: &PrFacts,
        thread: &Thread,
    ) -> Result<wire::InlineComment, ForgeError> {
        let gone = || ForgeError::Rejected("the thread's first comment is gone".to_owned());
        let mut entries = pr.activity.seen().iter();
        let first = entries.find(|entry| entry.thread_id.as_ref() == Some(&thread.id));
        let review = first.and_then(|first| first.review_id.as_ref()).ok_or_else(gone)?;
        let mut comments = self.comments_of(&pr.number.to_string(), review)?.into_iter();
        comments.find(|inline| inline.comment.id.to_string() == thread.id).ok_or_else(gone)
    }

    /// Posting a review would send the caller's draft with it.
    fn refuse_beside_a_draft(&self, number: &str) -> Result<(), ForgeError> {
        let reviews = self.list::<wire::Review>(|| self.get(&["pulls", number, "reviews"]));
        let is_ours = |draft: &wire::Review| {
            self.viewer().map_or(true, |me| wire::actor(draft.user.as_ref()) == Some(me))
        };
        match reviews.whole()?.iter().any(|it| it.state() == ReviewState::Pending && is_ours(it)) {
            false => Ok(()),
            true => Err(ForgeError::Rejected(
                "a reply would send your unsent review; submit or discard it first".to_owned(),
            )),
        }
    }
}
