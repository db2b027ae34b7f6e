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
            ("POST", ["issues", n, "comments"]) => self.post_comment(n),

            ("GET", ["contents", path @ ..]) => self.contents(&path.join("/")),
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

            (method, _) => Err(not_modelled(&format!("{method} {}", self.request.path))),
        }
    }
}
