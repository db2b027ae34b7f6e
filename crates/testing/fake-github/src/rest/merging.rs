//! Merging, updating, and native stacks.

use serde_json::{Value, json};

use super::pulls::rest_state;
use super::view::when;
use super::{Call, Reply, not_found, number, ok};
use crate::http::Response;
use crate::model::{
    AsyncMerge, MergeAction, MergeMethod, PrState, Progress, Stack, Task, TokenKind,
};
use crate::node_id;

impl Call<'_> {
    pub(super) fn is_merged(&self, n: &str) -> Reply {
        self.pull(n)?.merged_at().map(|_| Response::empty(204)).ok_or_else(not_found)
    }

    pub(super) fn merge(&mut self, n: &str) -> Reply {
        let (number, head) = (self.pull(n)?.number, self.text("sha"));
        let method = self.method()?.unwrap_or(MergeMethod::Merge);
        // A reader's classic token is told that there is no such route.
        let repo = self.repo();
        if self.caller.kind == TokenKind::Classic && !repo.can_write() && !repo.archived {
            return Err(not_found());
        }
        let sha = self.writer().merge(number, method, head.as_deref())?;
        ok(json!({ "sha": sha, "merged": true, "message": "Pull Request successfully merged" }))
    }

    pub(super) fn update_branch(&mut self, n: &str) -> Reply {
        let (number, head) = (self.pull(n)?.number, self.text("expected_head_sha"));
        self.writer().update_branch(number, head.as_deref(), false)?;
        let url = self.url(&format!("/pull/{number}"));
        Ok(Response::json(202, &json!({ "message": "Updating pull request branch.", "url": url })))
    }

    /// Only the pull request's own state is checked now. Rules are judged when the merge runs.
    pub(super) fn merge_async(&mut self, n: &str) -> Reply {
        self.require_stacks()?;
        self.writer().require_write_access()?;
        let (repo, pull) = (self.repo(), self.pull(n)?);
        let mut request = AsyncMerge {
            uuid: format!("00000000-0000-4000-8000-{:012x}", repo.clock.id()),
            number: pull.number,
            head: self.text("sha").unwrap_or_else(|| pull.head.clone()),
            method: self.method()?,
            action: match self.text("merge_action").as_deref() {
                None | Some("default") => MergeAction::Default,
                Some("direct_merge") => MergeAction::Direct,
                Some("merge_queue") => MergeAction::Queue,
                Some(_) => return Err(invalid("merge_action")),
            },
            by: self.caller.login.clone(),
            progress: Progress::Pending,
        };
        let mut pending = repo.async_merges.iter().filter(|it| it.progress == Progress::Pending);
        if let Some(earlier) = pending.find(|it| it.number == pull.number) {
            return Ok(result(409, earlier));
        }
        let (status, progress) = match &pull.merge_commit {
            Some(sha) => (200, Progress::Merged(sha.clone())),
            None if repo.queue_entry(pull).is_some() => (200, Progress::Enqueued),
            None if pull.state == PrState::Closed || pull.draft => {
                (400, Progress::Failed("Pull request is not ready to be merged.".into()))
            }
            None => (202, Progress::Pending),
        };
        request.progress = progress;
        let response = result(status, &request);
        if status == 202 {
            let repo = self.writer().repo;
            repo.schedule(repo.background_delay, Task::Merge(repo.async_merges.len()));
            repo.async_merges.push(request);
        }
        Ok(response)
    }

    pub(super) fn merge_result(&self, n: &str, uuid: &str) -> Reply {
        let number = self.pull(n)?.number;
        let found =
            self.repo().async_merges.iter().find(|it| it.uuid == uuid && it.number == number);
        Ok(result(200, found.ok_or_else(not_found)?))
    }

    pub(super) fn stacks(&self) -> Reply {
        self.require_stacks()?;
        let wanted = self.repo().stacks.iter().rev().filter(|stack| {
            stack.pulls.iter().any(|number| self.admits("pull_request", &number.to_string()))
        });
        self.page(None, wanted.collect(), |stack| self.show_stack(stack))
    }

    pub(super) fn stack(&self, n: &str) -> Reply {
        self.require_stacks()?;
        let number = number(n)?;
        ok(self.show_stack(
            self.repo().stacks.iter().find(|it| it.number == number).ok_or_else(not_found)?,
        ))
    }

    fn show_stack(&self, stack: &Stack) -> Value {
        let layers = || stack.pulls.iter().map(|number| &self.repo().pulls[number]);
        let shown = layers().map(|pull| {
            json!({
                "number": pull.number,
                "state": rest_state(pull),
                "draft": pull.draft,
                "merged_at": when(pull.merged_at()),
                "head": { "ref": pull.head_branch, "sha": pull.head },
            })
        });
        json!({
            "id": stack.number,
            "number": stack.number,
            "node_id": node_id::of("PRS", self.repo(), stack.number),
            "url": self.api_url(&format!("/stacks/{}", stack.number)),
            "base": { "ref": stack.base },
            "open": layers().any(|pull| pull.state == PrState::Open),
            "created_at": when(layers().map(|pull| pull.created_at).max()),
            "pull_requests": shown.collect::<Value>(),
        })
    }

    fn require_stacks(&self) -> Result<(), Response> {
        self.repo().stacks_enabled.then_some(()).ok_or_else(not_found)
    }

    fn method(&self) -> Result<Option<MergeMethod>, Response> {
        let Some(given) = self.body.get("merge_method") else { return Ok(None) };
        let method = given.as_str().and_then(MergeMethod::parse).filter(|it| *given == it.lower());
        method.map(Some).ok_or_else(|| invalid("merge_method"))
    }
}

fn invalid(field: &str) -> Response {
    Response::message(422, &format!("Invalid request. The value of {field} is not allowed."))
}

fn result(status: u16, request: &AsyncMerge) -> Response {
    let (word, details) = match &request.progress {
        Progress::Merged(sha) => {
            ("merged", json!({ "message": "Pull request was merged.", "sha": sha }))
        }
        Progress::Enqueued => {
            ("enqueued", json!({ "message": "Pull request was added to the merge queue." }))
        }
        Progress::Failed(message) => ("failed", json!({ "message": message })),
        Progress::Pending => {
            let action = match request.action {
                MergeAction::Default => "default",
                MergeAction::Direct => "direct_merge",
                MergeAction::Queue => "merge_queue",
            };
            let details = json!({
                "message": "Merge request is in progress.",
                "uuid": request.uuid,
                "merge_method": request.method.unwrap_or(MergeMethod::Merge).lower(),
                "merge_action": action,
                "expected_head_sha": request.head,
            });
            ("pending", details)
        }
    };
    Response::json(status, &json!({ "status": word, "details": details }))
}
