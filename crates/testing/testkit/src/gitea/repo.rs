//! One test's repository on the shared Gitea.

use std::sync::atomic::{AtomicU32, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::api::{Gitea, Reply, User, text};
use crate::{GitRepo, Sandbox};

/// A repository of [`Gitea::owner`], who performs every verb that names no user.
#[derive(Clone, Debug)]
pub struct GiteaRepo<'a> {
    /// Its name, without the owner.
    pub name: String,
    /// Its server.
    pub gitea: &'a Gitea,
}

impl Gitea {
    /// A new public repository with one commit on `main`.
    #[track_caller]
    pub fn repo(&self) -> GiteaRepo<'_> {
        static CREATED: AtomicU32 = AtomicU32::new(0);
        let number = CREATED.fetch_add(1, Ordering::Relaxed);
        GiteaRepo::create(self, format!("repo-{number}"))
    }
}

impl<'a> GiteaRepo<'a> {
    #[track_caller]
    fn create(gitea: &'a Gitea, name: String) -> Self {
        let settings = json!({"name": name, "auto_init": true, "default_branch": "main"});
        gitea.api(&gitea.owner, "POST", "/user/repos", settings).ok();
        // This hook starts the whole Gitea program for each ref of each push, and does nothing.
        let hook = format!("data/gitea-repositories/{}/{name}.git/hooks/update", gitea.owner.login);
        _ = std::fs::remove_file(gitea.folder().join(hook));
        let repo = Self { name, gitea };
        let writer = format!("/collaborators/{}", gitea.reviewer.login);
        repo.call("PUT", &writer, json!({"permission": "write"}));
        repo
    }

    /// `owner/name`.
    pub fn slug(&self) -> String {
        format!("{}/{}", self.gitea.owner.login, self.name)
    }

    /// The URL to clone.
    pub fn url(&self) -> String {
        format!("{}/{}.git", self.gitea.url(), self.slug())
    }

    /// A clone in the sandbox, which pushes as the owner.
    #[track_caller]
    pub fn clone_in(&self, sandbox: &Sandbox) -> GitRepo {
        let token = &self.gitea.owner.token;
        let login = format!("http.extraHeader=Authorization: Bearer {token}");
        GitRepo::clone_with(sandbox, &self.url(), &self.name, &["--config", &login])
    }

    /// Starts a branch at the tip of `from`.
    #[track_caller]
    pub fn branch(&self, name: &str, from: &str) {
        let branch = json!({"new_branch_name": name, "old_ref_name": from});
        self.call("POST", "/branches", branch);
    }

    /// Commits one file to `branch`, which starts from `main` if it is new. Returns the commit's id.
    #[track_caller]
    pub fn commit(&self, branch: &str, path: &str, contents: &str) -> String {
        let mut change = json!({"content": BASE64_STANDARD.encode(contents), "branch": branch});
        if !self.has_branch(branch) {
            change["branch"] = json!("main");
            change["new_branch"] = json!(branch);
        }
        let file = format!("/contents/{path}");
        let current = format!("{file}?ref={}", text(&change["branch"]));
        let current = self.api(&self.gitea.owner, "GET", &current, Value::Null);
        let mut method = "POST";
        if current.status == 200 {
            method = "PUT";
            change["sha"] = current.body["sha"].clone();
        }
        text(&self.call(method, &file, change)["commit"]["sha"])
    }

    /// Whether the branch exists.
    #[track_caller]
    pub fn has_branch(&self, branch: &str) -> bool {
        let path = format!("/branches/{branch}");
        self.api(&self.gitea.owner, "GET", &path, Value::Null).status == 200
    }

    /// The id of the branch's last commit.
    #[track_caller]
    pub fn tip(&self, branch: &str) -> String {
        text(&self.get(&format!("/branches/{branch}"))["commit"]["id"])
    }

    /// Reports a commit status: `pending`, `success`, `failure`, `error`, `warning` or `skipped`.
    #[track_caller]
    pub fn status(&self, sha: &str, context: &str, state: &str) {
        let status = json!({"context": context, "state": state});
        self.call("POST", &format!("/statuses/{sha}"), status);
    }

    /// Protects a branch with Gitea's own settings, such as `{"required_approvals": 1}`.
    ///
    /// Pushing stays allowed unless the settings say otherwise.
    #[track_caller]
    pub fn protect(&self, branch: &str, mut settings: Value) {
        settings["rule_name"] = json!(branch);
        if settings["enable_push"].is_null() {
            settings["enable_push"] = json!(true);
        }
        self.call("POST", "/branch_protections", settings);
    }

    /// Reads `path` under the repository, and asserts success.
    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.call("GET", path, Value::Null)
    }

    /// Calls `path` under the repository, and asserts success.
    #[track_caller]
    pub fn call(&self, method: &str, path: &str, body: Value) -> Value {
        self.api(&self.gitea.owner, method, path, body).ok()
    }

    /// Calls `path` under the repository as `user`.
    #[track_caller]
    pub fn api(&self, user: &User, method: &str, path: &str, body: Value) -> Reply {
        let path = format!("/repos/{}{path}", self.slug());
        self.gitea.api(user, method, &path, body)
    }
}
