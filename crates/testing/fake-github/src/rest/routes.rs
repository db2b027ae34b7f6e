//! Which handler serves which path under a repository.

use super::{Call, Reply, not_modelled, ok};

impl Call<'_> {
    pub(super) fn route(&mut self, path: &[&str]) -> Reply {
        match (self.request.method.as_str(), path) {
            ("GET", []) => ok(self.show_repo()),

            ("GET", ["pulls"]) => self.list_pulls(),
            ("GET", ["pulls", "comments"]) => self.inline_comments(None),
            ("GET", ["pulls", n]) => ok(self.show_pull(self.pull(n)?)),
            ("GET", ["pulls", n, "files"]) => self.files(n),
            ("GET", ["pulls", n, "reviews"]) => self.reviews(n),
            ("GET", ["pulls", n, "comments"]) => self.inline_comments(Some(n)),
            ("GET", ["issues", "comments"]) => self.issue_comments(None),
            ("GET", ["issues", n, "comments"]) => self.issue_comments(Some(n)),
            ("GET", ["issues", "comments", id]) => self.issue_comment(id),
            ("GET", ["pulls", n, "merge"]) => self.is_merged(n),
            ("GET", ["pulls", n, "merge-async", uuid]) => self.merge_result(n, uuid),
            ("GET", ["collaborators", login, "permission"]) => self.permission_of(login),
            ("GET", ["stacks"]) => self.stacks(),
            ("GET", ["stacks", n]) => self.stack(n),

            ("GET", ["activity"]) => self.activity(),
            ("GET", ["contents", path @ ..]) => self.contents(&path.join("/")),
            ("GET", ["rulesets", _]) => self.ruleset(),
            ("GET", ["rules", "branches", name @ ..]) => self.rules(&name.join("/")),
            ("GET", ["branches", name @ .., "protection"]) => self.protection(&name.join("/")),
            ("GET", ["branches", name @ ..]) => self.branch(&name.join("/")),
            ("GET", ["git", "ref" | "refs", "heads", name @ ..]) => self.reference(&name.join("/")),
            ("GET", ["compare", range @ ..]) => self.compare(&range.join("/")),
            ("GET", ["commits", name @ .., "pulls"]) => self.commit_pulls(&name.join("/")),
            ("GET", ["commits", name @ .., "status"]) => self.combined_status(&name.join("/")),
            ("GET", ["commits", name @ .., "check-runs"]) => self.check_runs(&name.join("/")),
            ("GET", ["commits", name @ .., "check-suites"]) => self.check_suites(&name.join("/")),
            ("GET", ["check-runs", id]) => self.check_run(id),
            ("GET", ["check-runs", id, "annotations"]) => self.annotations(id),

            ("GET", ["actions", "runs"]) => self.runs(None),
            ("GET", ["actions", "workflows"]) => self.workflows(),
            ("GET", ["actions", "workflows", id, "runs"]) => self.runs(Some(id)),
            ("GET", ["actions", "runs", id]) => self.run(id),
            ("GET", ["actions", "runs", id, "jobs"]) => self.jobs(id),
            ("GET", ["actions", "jobs", id]) => self.job(id),
            ("GET", ["actions", "jobs", id, "logs"]) => self.job_log(id),
            ("GET", ["actions", "variables"]) => self.variables(),
            ("GET", ["actions", "variables", name]) => self.variable(name),

            ("POST", ["pulls"]) => self.open_pull(),
            ("PATCH", ["pulls", n]) => self.update_pull(n),
            ("PUT", ["pulls", n, "merge"]) => self.merge(n),
            ("PUT", ["pulls", n, "merge-async"]) => self.merge_async(n),
            ("PUT", ["pulls", n, "update-branch"]) => self.update_branch(n),
            ("POST", ["pulls", n, "requested_reviewers"]) => self.request_reviews(n),
            ("POST", ["pulls", n, "comments"]) => self.open_thread(n),
            ("POST", ["pulls", n, "comments", id, "replies"]) => self.reply(n, id),
            ("POST", ["issues", n, "comments"]) => self.post_comment(n),
            ("PATCH", ["issues", "comments", id]) => self.edit_comment(id),
            ("DELETE", ["issues", "comments", id]) => self.delete_comment(id),
            ("POST", ["git", "refs"]) => self.create_branch(),
            ("DELETE", ["git", "refs", "heads", name @ ..]) => self.delete_branch(&name.join("/")),
            ("POST", ["check-runs", id, "rerequest"]) => self.rerequest(id),
            ("POST", ["actions", "runs", id, "cancel"]) => self.cancel(id),
            ("POST", ["actions", "runs", id, "rerun"]) => self.rerun(id, |_| true),
            ("POST", ["actions", "runs", id, "rerun-failed-jobs"]) => {
                self.rerun(id, |job| job.conclusion.is_some_and(|end| !end.passes()))
            }
            ("POST", ["actions", "jobs", id, "rerun"]) => self.rerun_job(id),
            ("POST", ["actions", "variables"]) => self.create_variable(),
            ("PATCH" | "DELETE", ["actions", "variables", name]) => self.change_variable(name),

            (method, _) => Err(not_modelled(&format!("{method} {}", self.request.path))),
        }
    }
}
