//! A pull request on the shared Gitea.

use serde_json::{Value, json};

use super::GiteaRepo;
use super::api::{User, number, text};
use super::web::Browser;
use crate::eventually;

/// A pull request. The repository's owner performs every verb that names no user.
#[derive(Clone, Debug)]
pub struct GiteaPr<'a> {
    /// Its number.
    pub number: u64,
    pub(super) repo: GiteaRepo<'a>,
}

/// A review's comment on the new side of the diff: path, line and body.
pub type Inline<'a> = (&'a str, u32, &'a str);

impl<'a> GiteaRepo<'a> {
    /// Commits `<branch>.txt` to `branch` and opens a pull request from it into `main`.
    #[track_caller]
    pub fn pr(&self, branch: &str) -> GiteaPr<'a> {
        self.commit(branch, &format!("{branch}.txt"), "one\ntwo\nthree\n");
        self.open_pr(branch, "main")
    }

    /// Opens a pull request between two existing branches.
    #[track_caller]
    pub fn open_pr(&self, head: &str, base: &str) -> GiteaPr<'a> {
        self.open_pr_as(&self.gitea.owner, head, base)
    }

    /// Opens a pull request as `user`. A fork's `head` is `login:branch`.
    #[track_caller]
    pub fn open_pr_as(&self, user: &User, head: &str, base: &str) -> GiteaPr<'a> {
        let pull = json!({"head": head, "base": base, "title": format!("Change {head}")});
        GiteaPr {
            number: number(&self.api(user, "POST", "/pulls", pull).ok()["number"]),
            repo: self.clone(),
        }
    }
}

impl GiteaPr<'_> {
    /// The pull request as the API shows it now.
    #[track_caller]
    pub fn get(&self) -> Value {
        self.repo.get(&self.path(""))
    }

    /// The id of its head commit.
    #[track_caller]
    pub fn head(&self) -> String {
        text(&self.get()["head"]["sha"])
    }

    /// Changes fields such as `title`, `base` or `state`.
    #[track_caller]
    pub fn edit(&self, fields: Value) {
        self.repo.call("PATCH", &self.path(""), fields);
    }

    /// Reports a [status](GiteaRepo::status) on its head.
    #[track_caller]
    pub fn status(&self, context: &str, state: &str) {
        self.repo.status(&self.head(), context, state);
    }

    /// Posts a conversation comment and returns its id.
    #[track_caller]
    pub fn comment(&self, user: &User, body: &str) -> u64 {
        let path = format!("/issues/{}/comments", self.number);
        let reply = self.repo.api(user, "POST", &path, json!({"body": body}));
        number(&reply.ok()["id"])
    }

    /// Posts a review and returns its id.
    ///
    /// `event` is `APPROVED`, `REQUEST_CHANGES`, `COMMENT`, or `PENDING` for an unsent draft.
    #[track_caller]
    pub fn review(&self, user: &User, event: &str, body: &str, inline: &[Inline<'_>]) -> u64 {
        let comments: Vec<_> = inline
            .iter()
            .map(|(path, line, body)| json!({"path": path, "new_position": line, "body": body}))
            .collect();
        let review = json!({"event": event, "body": body, "comments": comments});
        let reply = self.repo.api(user, "POST", &self.path("/reviews"), review);
        let review = reply.ok();
        assert_eq!(review["state"], event, "gitea does not know this event");
        number(&review["id"])
    }

    /// Submits a pending review.
    #[track_caller]
    pub fn submit_review(&self, user: &User, id: u64, event: &str, body: &str) {
        let path = self.path(&format!("/reviews/{id}"));
        let verdict = json!({"event": event, "body": body});
        self.repo.api(user, "POST", &path, verdict).ok();
    }

    /// Resolves the conversation that a review began, as a person does in the browser.
    #[track_caller]
    pub fn resolve(&self, review: u64) {
        let comments = self.repo.get(&self.path(&format!("/reviews/{review}/comments")));
        let form = format!("origin=timeline&action=Resolve&comment_id={}", comments[0]["id"]);
        let path = format!("/{}/issues/resolve_conversation", self.repo.slug());
        Browser::sign_in(self.repo.gitea, &self.repo.gitea.owner).post(&path, &form);
    }

    /// Asks `user` for a review.
    #[track_caller]
    pub fn request_review(&self, user: &User) {
        let path = self.path("/requested_reviewers");
        self.repo.call("POST", &path, json!({"reviewers": [user.login]}));
    }

    /// Waits until Gitea calls it mergeable.
    #[track_caller]
    pub fn wait_until_mergeable(&self) {
        eventually("the pull request is mergeable", || self.get()["mergeable"] == true);
    }

    /// Squash-merges it, waiting while Gitea is still checking it. The branch is kept.
    #[track_caller]
    pub fn merge(&self) {
        let (owner, path) = (&self.repo.gitea.owner, self.path("/merge"));
        eventually("gitea accepts the merge", || {
            let reply = self.repo.api(owner, "POST", &path, json!({"Do": "squash"}));
            let checking = reply.body["message"] == "Please try again later";
            if !checking {
                reply.ok();
            }
            !checking
        });
    }

    fn path(&self, rest: &str) -> String {
        format!("/pulls/{}{rest}", self.number)
    }
}
