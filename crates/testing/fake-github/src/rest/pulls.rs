//! Reading pull requests.

use serde_json::{Value, json};

use super::view::{user, when};
use super::{Call, Reply, not_found, number};
use crate::http::Response;
use crate::model::{Mergeable, PrState, PullRequest};
use crate::node_id;

impl Call<'_> {
    pub(super) fn pull(&self, text: &str) -> Result<&PullRequest, Response> {
        let pull = self.repo().pulls.get(&number(text)?).ok_or_else(not_found)?;
        if pull.unreadable { Err(self.refusal()) } else { Ok(pull) }
    }

    pub(super) fn list_pulls(&self) -> Reply {
        let state = self.request.param("state").unwrap_or_else(|| "open".into());
        let wanted = |pull: &&PullRequest| {
            (state == "all" || state == rest_state(pull))
                && self.admits("base", &pull.base_branch)
                && self.admits("head", &self.head_label(pull))
        };
        let mut pulls: Vec<_> = self.repo().pulls.values().filter(wanted).collect();
        let by_update = self.request.param("sort").is_some_and(|sort| sort == "updated");
        pulls.sort_by_key(|pull| if by_update { pull.updated_at } else { pull.created_at });
        if self.request.param("direction").map_or(!by_update, |direction| direction == "desc") {
            pulls.reverse();
        }
        self.page(None, pulls, |pull| self.summary(pull))
    }

    pub(super) fn commit_pulls(&self, name: &str) -> Reply {
        let oid = &self.commit(name)?.oid;
        let pulls = self.repo().pulls.values().filter(|pull| pull.is_associated_with(oid));
        self.page(None, pulls.collect(), |pull| self.summary(pull))
    }

    pub(super) fn files(&self, n: &str) -> Reply {
        self.page(None, self.pull(n)?.files.iter().collect(), |file| {
            let mut entry = json!({
                "filename": file.path,
                "status": file.change.to_lowercase().replace("deleted", "removed"),
                "additions": file.additions,
                "deletions": file.deletions,
            });
            if let Some(patch) = &file.patch {
                entry["patch"] = patch.as_str().into();
            }
            entry
        })
    }

    fn head_label(&self, pull: &PullRequest) -> String {
        format!(
            "{}:{}",
            pull.fork_owner.as_deref().unwrap_or(self.repo().owner()),
            pull.head_branch
        )
    }

    /// A pull request as lists show it, without what is costly to work out.
    fn summary(&self, pull: &PullRequest) -> Value {
        let repo = self.repo();
        let head_repo = pull.fork_owner.as_ref().map_or_else(
            || self.show_repo(),
            |owner| json!({ "full_name": format!("{owner}/{}", repo.name()), "fork": true }),
        );
        // REST leaves out bots whose review has been requested.
        let people = pull.review_requests.iter().filter(|it| !it.contains(['/', '[']));
        let teams = pull.review_requests.iter().filter_map(|it| it.split_once('/'));
        let stack = repo.stack_of(pull.number).map(|stack| {
            let position = stack.pulls.iter().position(|it| *it == pull.number).map(|it| it + 1);
            json!({
                "id": stack.number,
                "number": stack.number,
                "size": stack.pulls.len(),
                "position": position,
                "base": { "ref": stack.base, "sha": repo.branches.get(&stack.base).map(|it| &it.tip) },
            })
        });
        json!({
            "id": pull.id,
            "node_id": node_id::of("PR", repo, pull.number),
            "number": pull.number,
            "url": self.api_url(&format!("/pulls/{}", pull.number)),
            "html_url": self.url(&format!("/pull/{}", pull.number)),
            "state": rest_state(pull),
            "draft": pull.draft,
            "locked": pull.locked,
            "title": pull.title,
            "body": (!pull.body.is_empty()).then_some(&pull.body),
            "user": user(&pull.author),
            "author_association": repo.association(&pull.author).word(),
            "labels": pull.labels.iter().map(|name| json!({ "name": name })).collect::<Value>(),
            "requested_reviewers": people.map(|login| user(login)).collect::<Value>(),
            "requested_teams": teams.map(|(_, slug)| json!({ "slug": slug })).collect::<Value>(),
            "created_at": when(pull.created_at),
            "updated_at": when(pull.updated_at),
            "closed_at": when(pull.closed_at),
            "merged_at": when(pull.merged_at()),
            "merge_commit_sha": pull.merge_commit,
            "auto_merge": pull.auto_merge.map(|method| json!({ "merge_method": method.lower() })),
            "head": { "label": self.head_label(pull), "ref": pull.head_branch, "sha": pull.head, "repo": head_repo },
            "base": { "ref": pull.base_branch, "sha": pull.base_oid, "repo": self.show_repo() },
            "stack": stack,
        })
    }

    pub(super) fn show_pull(&self, pull: &PullRequest) -> Value {
        let (repo, request) = (self.repo(), self.world.request);
        let mut shown = self.summary(pull);
        shown["mergeable"] = match repo.read_mergeable(pull, request) {
            Mergeable::Unknown => Value::Null,
            known => (known == Mergeable::Mergeable).into(),
        };
        shown["mergeable_state"] = repo.read_merge_state(pull, request).lower().into();
        shown["merged"] = (pull.state == PrState::Merged).into();
        shown["merged_by"] = pull.merged_by.as_deref().map(user).into();
        shown["comments"] = pull.comments.len().into();
        shown["review_comments"] =
            pull.inline_comments().filter(|it| it.1.published_at.is_some()).count().into();
        shown["commits"] = pull.commits.len().into();
        shown["changed_files"] = pull.files.len().into();
        shown
    }
}

pub(super) fn rest_state(pull: &PullRequest) -> &'static str {
    if pull.state == PrState::Open { "open" } else { "closed" }
}
