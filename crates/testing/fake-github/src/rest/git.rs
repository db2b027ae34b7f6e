//! Files, branches and their rules.

use serde_json::{Value, json};

use super::view::{user, when};
use super::{Call, Reply, not_found, not_modelled, ok};
use crate::http::Response;
use crate::model::{Branch, Commit, Permission, Rules};
use crate::node_id;

impl Call<'_> {
    pub(super) fn commit(&self, name: &str) -> Result<&Commit, Response> {
        let missing = || Response::message(422, &format!("No commit found for SHA: {name}"));
        self.repo().resolve(name).ok_or_else(missing)
    }

    pub(super) fn contents(&self, path: &str) -> Reply {
        let name = self.request.param("ref").unwrap_or_else(|| "HEAD".into());
        let missing = || Response::message(404, &format!("No commit found for the ref {name}"));
        let commit = self.repo().resolve(&name).ok_or_else(missing)?;
        if let Some(bytes) = commit.tree.get(path) {
            return match self.request.header("accept") {
                Some(accept) if accept.contains("raw") => {
                    Ok(Response::bytes(200, "application/vnd.github.raw", bytes.clone()))
                }
                _ => Err(not_modelled("file contents other than raw")),
            };
        }
        let entries = commit.listing(path);
        entries.first_key_value().ok_or_else(not_found)?;
        let show = |(path, is_dir): (&str, bool)| {
            let kind = if is_dir { "dir" } else { "file" };
            json!({ "name": path.rsplit('/').next(), "path": path, "type": kind })
        };
        ok(entries.into_iter().map(show).collect())
    }

    pub(super) fn reference(&self, name: &str) -> Reply {
        let branch = self.repo().branches.get(name).ok_or_else(not_found)?;
        ok(json!({
            "ref": format!("refs/heads/{name}"),
            "node_id": node_id::of("REF", self.repo(), name),
            "object": { "type": "commit", "sha": branch.tip },
        }))
    }

    /// The pushes to a pull request's branch, newest first.
    pub(super) fn activity(&self) -> Reply {
        let name =
            self.request.param("ref").ok_or_else(|| not_modelled("activity without a ref"))?;
        let branch = name.trim_start_matches("refs/heads/");
        let pulls = self.repo().pulls.values().filter(|pull| pull.is_from(branch));
        self.page(None, pulls.flat_map(|pull| &pull.pushes).rev().collect(), |push| {
            let (actor, time) = (user(&push.by), when(push.at));
            json!({ "ref": format!("refs/heads/{branch}"), "after": push.head, "timestamp": time, "activity_type": "push", "actor": actor })
        })
    }

    pub(super) fn compare(&self, range: &str) -> Reply {
        let (base, head) = range.split_once("...").ok_or_else(not_found)?;
        let find = |name| self.repo().resolve(name).ok_or_else(not_found);
        let (ahead, behind) = self.repo().distance(&find(base)?.oid, &find(head)?.oid);
        let status = match (ahead, behind) {
            (0, 0) => "identical",
            (_, 0) => "ahead",
            (0, _) => "behind",
            _ => "diverged",
        };
        let (repo, shared) = (self.repo(), self.repo().ancestry(&find(base)?.oid));
        let own = repo.ancestry(&find(head)?.oid);
        let mut commits: Vec<_> =
            own.difference(&shared).filter_map(|oid| repo.commits.get(*oid)).collect();
        commits.sort_by_key(|commit| repo.ancestry(&commit.oid).len());
        self.page_in(commits, |commit| show_commit(commit), |commits, _| {
json!({ "status": status, "ahead_by": ahead, "behind_by": behind, "total_commits": ahead, "commits": commits })
})
    }

    fn find_branch(&self, name: &str) -> Result<&Branch, Response> {
        self.repo().branches.get(name).ok_or_else(|| Response::message(404, "Branch not found"))
    }

    pub(super) fn branch(&self, name: &str) -> Reply {
        let branch = self.find_branch(name)?;
        let checks = classic_checks(&branch.protection.clone().unwrap_or_default());
        ok(json!({
            "name": name,
            "commit": { "sha": branch.tip },
            "protected": branch.is_protected(),
            "protection": { "enabled": branch.protection.is_some(), "required_status_checks": checks },
        }))
    }

    pub(super) fn protection(&self, name: &str) -> Reply {
        self.require_paid_plan()?;
        if self.repo().permission != Permission::Admin {
            return Err(not_found());
        }
        let rules = self.find_branch(name)?.protection.as_ref();
        let rules = rules.ok_or_else(|| Response::message(404, "Branch not protected"))?;
        let mut checks = classic_checks(rules);
        checks["strict"] = rules.strict.into();
        ok(json!({
            "required_status_checks": checks,
            "required_pull_request_reviews": { "required_approving_review_count": rules.approvals },
            "required_conversation_resolution": { "enabled": rules.resolved_threads },
        }))
    }

    pub(super) fn rules(&self, name: &str) -> Reply {
        self.require_paid_plan()?;
        let Some(branch) = self.repo().branches.get(name) else { return ok(json!([])) };
        let rules = branch.ruleset.clone().unwrap_or_default();
        self.page(None, branch.rule_types(), |kind| {
            let parameters = match *kind {
                "REQUIRED_STATUS_CHECKS" => json!({
                    "strict_required_status_checks_policy": rules.strict,
                    "required_status_checks": required(&rules, "integration_id"),
                }),
                "PULL_REQUEST" => json!({
                    "required_approving_review_count": rules.approvals,
                    "required_review_thread_resolution": rules.resolved_threads,
                    "allowed_merge_methods": rules.merge_methods.as_ref().unwrap_or(&self.repo().merge_methods)
                        .iter().map(|method| method.lower()).collect::<Value>(),
                }),
                "MERGE_QUEUE" => json!({ "merge_method": branch.queue.as_ref().map(|it| it.method.word()) }),
                _ => Value::Null,
            };
            json!({ "type": kind.to_lowercase(), "parameters": parameters, "ruleset_id": 1 })
        })
    }

    pub(super) fn ruleset(&self) -> Reply {
        self.require_paid_plan()?;
        ok(
            json!({ "id": 1, "current_user_can_bypass": if self.repo().bypass { "always" } else { "never" } }),
        )
    }

    fn require_paid_plan(&self) -> Result<(), Response> {
        let message =
            "Upgrade to GitHub Pro or make this repository public to enable this feature.";
        if self.repo().free_plan { Err(Response::message(403, message)) } else { Ok(()) }
    }
}

fn show_commit(commit: &Commit) -> Value {
    let (name, date) = (&commit.author, when(commit.committed_at));
    let signature = json!({ "name": name, "email": format!("{name}@example.com"), "date": date });
    json!({
        "sha": commit.oid,
        "commit": { "message": commit.message, "author": signature, "committer": signature },
        "author": user(name),
        "parents": commit.parents.iter().map(|sha| json!({ "sha": sha })).collect::<Value>(),
    })
}

fn required(rules: &Rules, app_key: &str) -> Value {
    rules.checks.iter().map(|it| json!({ "context": it.context, app_key: it.app_id })).collect()
}

fn classic_checks(rules: &Rules) -> Value {
    let contexts: Value = rules.checks.iter().map(|check| check.context.as_str()).collect();
    json!({ "contexts": contexts, "checks": required(rules, "app_id") })
}
