//! Comments and reviews.

use serde_json::{Value, json};

use super::view::{user, when};
use super::{Call, Reply, not_found, number, ok};
use crate::http::Response;
use crate::model::{Comment, GHOST, PullRequest, Thread, Time};
use crate::node_id;

impl Call<'_> {
    pub(super) fn issue_comments(&self, n: Option<&str>) -> Reply {
        let pulls = self.scope(n)?.into_iter();
        let comments = pulls.flat_map(|pull| pull.comments.iter().map(move |it| (pull, it)));
        let comments = self.arrange(comments.collect(), n.is_none());
        self.page(None, comments, |(pull, comment)| self.show_issue_comment(pull, comment))
    }

    pub(super) fn inline_comments(&self, n: Option<&str>) -> Reply {
        let pulls = self.scope(n)?.into_iter();
        let all = pulls
            .flat_map(|pull| pull.inline_comments().map(move |(thread, it)| ((pull, thread), it)));
        let comments =
            self.arrange(all.filter(|(_, it)| it.published_at.is_some()).collect(), true);
        self.page(None, comments, |((pull, thread), it)| self.show_inline_comment(pull, thread, it))
    }

    pub(super) fn reviews(&self, n: &str) -> Reply {
        let pull = self.pull(n)?;
        let visible = pull.reviews.iter().filter(|it| it.is_visible_to(&self.caller.login));
        self.page(None, visible.collect(), |review| {
            json!({
                "id": review.id,
                "node_id": node_id::in_pull("PRR", self.repo(), pull, review.id),
                "user": (review.author != GHOST).then(|| user(&review.author)),
                "author_association": self.repo().association(&review.author).word(),
                "body": review.body,
                "state": review.state.word(),
                "commit_id": review.commit,
                "submitted_at": when(review.published_at),
                "html_url": self.url(&format!("/pull/{}#pullrequestreview-{}", pull.number, review.id)),
            })
        })
    }

    /// The pull request that has a conversation comment, and the comment's index there.
    pub(super) fn find_comment(&self, id: &str) -> Result<(&PullRequest, usize), Response> {
        let id = number(id)?;
        let mut pulls = self.repo().pulls.values();
        pulls
            .find_map(|pull| Some((pull, pull.comments.iter().position(|it| it.id == id)?)))
            .ok_or_else(not_found)
    }

    pub(super) fn issue_comment(&self, id: &str) -> Reply {
        let (pull, index) = self.find_comment(id)?;
        ok(self.show_issue_comment(pull, &pull.comments[index]))
    }

    /// One pull request, or every readable one.
    fn scope(&self, n: Option<&str>) -> Result<Vec<&PullRequest>, Response> {
        Ok(match n {
            Some(n) => vec![self.pull(n)?],
            None => self.repo().pulls.values().filter(|pull| !pull.unreadable).collect(),
        })
    }

    /// Applies `since`, which goes by the time of the last update, then `sort` and `direction`.
    fn arrange<'c, T>(
        &self,
        mut comments: Vec<(T, &'c Comment)>,
        sortable: bool,
    ) -> Vec<(T, &'c Comment)> {
        if let Some(since) = self.request.param("since").and_then(|it| it.parse::<Time>().ok()) {
            comments.retain(|(_, comment)| comment.updated_at() >= since);
        }
        let sort = self.request.param("sort").filter(|_| sortable);
        comments.sort_by_cached_key(|(_, comment)| {
            let by_update = sort.as_ref().map(|sort| sort.starts_with("updated"));
            (
                by_update.map(|it| if it { comment.updated_at() } else { comment.created_at }),
                comment.id,
            )
        });
        if sort.is_some() && self.request.param("direction").is_some_and(|it| it == "desc") {
            comments.reverse();
        }
        comments
    }

    fn show_comment(
        &self,
        kind: &str,
        anchor: &str,
        pull: &PullRequest,
        comment: &Comment,
    ) -> Value {
        json!({
            "id": comment.id,
            "node_id": node_id::in_pull(kind, self.repo(), pull, comment.id),
            "html_url": self.url(&format!("/pull/{}#{anchor}{}", pull.number, comment.id)),
            "user": user(&comment.author),
            "author_association": self.repo().association(&comment.author).word(),
            "body": comment.body,
            "created_at": when(comment.created_at),
            "updated_at": when(comment.updated_at()),
        })
    }

    pub(super) fn show_issue_comment(&self, pull: &PullRequest, comment: &Comment) -> Value {
        let mut shown = self.show_comment("IC", "issuecomment-", pull, comment);
        shown["issue_url"] = self.api_url(&format!("/issues/{}", pull.number)).into();
        shown
    }

    pub(super) fn show_inline_comment(
        &self,
        pull: &PullRequest,
        thread: &Thread,
        comment: &Comment,
    ) -> Value {
        let mut shown = self.show_comment("PRRC", "discussion_r", pull, comment);
        shown["pull_request_url"] = self.api_url(&format!("/pulls/{}", pull.number)).into();
        shown["pull_request_review_id"] = comment.review_id.into();
        shown["path"] = thread.path.as_str().into();
        shown["line"] = thread.live(thread.line).into();
        shown["original_line"] = thread.line.into();
        shown["original_commit_id"] = comment.commit.as_str().into();
        if let Some(first) = thread.comments.first().filter(|first| first.id != comment.id) {
            shown["in_reply_to_id"] = first.id.into();
        }
        shown
    }
}
