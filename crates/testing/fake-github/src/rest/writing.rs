//! Every write but merging.

use serde_json::json;

use super::{Call, Reply, not_found, not_modelled, number, ok};
use crate::http::Response;
use crate::model::{CheckRun, CheckStatus, Conclusion, ReviewState};
use crate::writes::{Refusal, refuse_if};

const COPILOT: &str = "copilot-pull-request-reviewer[bot]";

fn created(response: Response) -> Response {
    Response { status: 201, ..response }
}

/// REST puts the cause among the errors, and for a missing branch names only the field.
fn failed_validation(refusal: Refusal) -> Response {
    let mut error = match refusal.message.strip_suffix(" ref must be a branch") {
        _ if refusal.status != 422 => return refusal.into(),
        Some(side) => json!({ "field": side.to_lowercase(), "code": "invalid" }),
        None => json!({ "code": "custom", "message": refusal.message }),
    };
    error["resource"] = "PullRequest".into();
    Response::json(422, &json!({ "message": "Validation Failed", "errors": [error] }))
}

impl Call<'_> {
    fn required(&self, key: &str) -> Result<String, Response> {
        let missing =
            || Response::message(422, &format!("Invalid request. \"{key}\" wasn't supplied."));
        self.text(key).ok_or_else(missing)
    }

    pub(super) fn open_pull(&mut self) -> Reply {
        let (head, base, title) =
            (self.required("head")?, self.required("base")?, self.required("title")?);
        let details = (self.text("body").unwrap_or_default(), self.body["draft"] == true);
        let number = self.writer().open(&head, &base, &title).map_err(failed_validation)?;
        let pull = self.writer().repo.pull_mut(number);
        (pull.body, pull.draft) = details;
        ok(self.show_pull(&self.repo().pulls[&number])).map(created)
    }

    pub(super) fn update_pull(&mut self, n: &str) -> Reply {
        let (number, body) = (self.pull(n)?.number, self.body.take());
        self.writer().update(number, |key| body[key].as_str())?;
        ok(self.show_pull(self.pull(n)?))
    }

    pub(super) fn request_reviews(&mut self, n: &str) -> Reply {
        let names =
            |key| self.body[key].as_array().into_iter().flatten().filter_map(|it| it.as_str());
        // Copilot's GraphQL login is accepted here, and asks nobody.
        let people =
            names("reviewers").filter(|login| Some(*login) != COPILOT.strip_suffix("[bot]"));
        let people =
            people.map(|login| if login == "Copilot" { COPILOT } else { login }.to_owned());
        let teams = names("team_reviewers").map(|slug| format!("{}/{slug}", self.repo().owner()));
        let (reviewers, number) = (people.chain(teams).collect::<Vec<_>>(), self.pull(n)?.number);
        self.writer().request_reviews(number, &reviewers, true)?;
        ok(self.show_pull(self.pull(n)?)).map(created)
    }

    pub(super) fn post_comment(&mut self, n: &str) -> Reply {
        let (number, body) = (self.pull(n)?.number, self.required("body")?);
        self.writer().comment(number, &body)?;
        let pull = self.pull(n)?;
        ok(self.show_issue_comment(pull, pull.comments.last().ok_or_else(not_found)?)).map(created)
    }

    pub(super) fn edit_comment(&mut self, id: &str) -> Reply {
        let ((pull, index), body) = (self.find_comment(id)?, self.required("body")?);
        let number = pull.number;
        self.writer().edit_comment(number, index, Some(&body))?;
        self.issue_comment(id)
    }

    pub(super) fn delete_comment(&mut self, id: &str) -> Reply {
        let (pull, index) = self.find_comment(id)?;
        let number = pull.number;
        self.writer().edit_comment(number, index, None)?;
        Ok(Response::empty(204))
    }

    pub(super) fn open_thread(&mut self, n: &str) -> Reply {
        let (pull, path, body) = (self.pull(n)?, self.required("path")?, self.required("body")?);
        refuse_if(
            !pull.commits.contains(&self.required("commit_id")?),
            422,
            "commit_id is not part of the pull request",
        )?;
        refuse_if(
            pull.files.iter().all(|file| file.path != path),
            422,
            "path could not be resolved",
        )?;
        let (number, line) = (pull.number, self.body["line"].as_u64());
        refuse_if(line.is_none() && self.body["subject_type"] != "file", 422, "line is missing")?;
        self.writer().open_thread(number, &path, line, &body)?;
        let pull = self.pull(n)?;
        let thread = pull.threads.last().ok_or_else(not_found)?;
        ok(self.show_inline_comment(pull, thread, &thread.comments[0])).map(created)
    }

    /// `id` must be the thread's first comment.
    pub(super) fn reply(&mut self, n: &str, id: &str) -> Reply {
        let (pull, id, body) = (self.pull(n)?, number(id)?, self.required("body")?);
        let index =
            pull.threads.iter().position(|it| it.comments.first().is_some_and(|it| it.id == id));
        let (number, index) = (pull.number, index.ok_or_else(not_found)?);
        let mut drafts = pull.reviews.iter().filter(|review| review.state == ReviewState::Pending);
        let drafting = drafts.any(|review| review.author == self.caller.login);
        refuse_if(drafting, 422, "user_id can only have one pending review per pull request")?;
        self.writer().reply(number, index, &body)?;
        let pull = self.pull(n)?;
        let thread = &pull.threads[index];
        ok(self.show_inline_comment(pull, thread, thread.comments.last().ok_or_else(not_found)?))
            .map(created)
    }

    pub(super) fn create_branch(&mut self) -> Reply {
        let (name, sha) = (self.required("ref")?, self.required("sha")?);
        let name = name
            .strip_prefix("refs/heads/")
            .ok_or_else(|| not_modelled("refs outside refs/heads/"))?;
        self.writer().create_branch(name, &sha)?;
        self.reference(name).map(created)
    }

    pub(super) fn delete_branch(&mut self, name: &str) -> Reply {
        self.writer().delete_branch(name)?;
        Ok(Response::empty(204))
    }

    /// The suite goes back to queued. The check run itself changes only when its App reports.
    pub(super) fn rerequest(&mut self, id: &str) -> Reply {
        self.require_checks_access()?;
        self.writer().require_write_access()?;
        let suite = self.find_check(id)?.1.id;
        self.writer().repo.suite_mut(suite).ok_or_else(not_found)?.outcome =
            Some((CheckStatus::Queued, None));
        ok(json!({})).map(created)
    }

    pub(super) fn rerun(&mut self, id: &str, wanted: impl Fn(&CheckRun) -> bool) -> Reply {
        self.writer().require_write_access()?;
        let (_, suite, _) = self.find_run(id)?;
        refuse_if(
            suite.state().0 != CheckStatus::Completed,
            403,
            "This workflow is already running",
        )?;
        refuse_if(!suite.checks.iter().any(&wanted), 403, "This workflow run cannot be retried")?;
        let suite = suite.id;
        self.writer().repo.rerun(suite, wanted);
        ok(json!({})).map(created)
    }

    pub(super) fn cancel(&mut self, id: &str) -> Reply {
        self.writer().require_write_access()?;
        let id = self.find_run(id)?.1.id;
        let suite = self.writer().repo.suite_mut(id).ok_or_else(not_found)?;
        refuse_if(
            suite.state().0 == CheckStatus::Completed,
            409,
            "Cannot cancel a workflow run that is completed.",
        )?;
        for job in suite
            .conclude(Conclusion::Cancelled)
            .checks
            .iter_mut()
            .filter(|job| job.status != CheckStatus::Completed)
        {
            (job.status, job.conclusion) = (CheckStatus::Completed, Some(Conclusion::Cancelled));
        }
        Ok(Response::json(202, &json!({})))
    }

    pub(super) fn rerun_job(&mut self, id: &str) -> Reply {
        let ((.., run), job) = self.find_job(id)?;
        let job = job.id;
        self.rerun(&run.id.to_string(), |check| check.id == job)
    }

    pub(super) fn create_variable(&mut self) -> Reply {
        let (name, value) = (self.required("name")?, self.required("value")?);
        let writer = self.writer();
        writer.require_write_access()?;
        refuse_if(
            writer.repo.variables.contains_key(&name),
            409,
            "Already exists - Variable already exists",
        )?;
        writer.repo.variables.insert(name, value);
        ok(json!({})).map(created)
    }

    pub(super) fn change_variable(&mut self, name: &str) -> Reply {
        let value = (self.request.method == "PATCH").then(|| self.required("value")).transpose()?;
        let writer = self.writer();
        writer.require_write_access()?;
        writer.repo.variables.remove(name).ok_or_else(not_found)?;
        writer.repo.variables.extend(value.map(|value| (name.to_owned(), value)));
        Ok(Response::empty(204))
    }
}
