//! What an account may do in a repository.

use serde_json::json;

use super::view::user;
use super::{Call, Reply, ok};
use crate::model::{Association, Permission};

impl Call<'_> {
    /// `permission` has only the base roles; `role_name` has the finer ones.
    pub(super) fn permission_of(&self, login: &str) -> Reply {
        let repo = self.repo();
        let role = repo.roles.get(login).copied().or(match repo.association(login) {
            Association::Owner => Some(Permission::Admin),
            Association::Member | Association::Collaborator => Some(Permission::Write),
            _ => (!repo.private).then_some(Permission::Read),
        });
        let permission = match role {
            Some(Permission::Admin) => "admin",
            Some(Permission::Maintain | Permission::Write) => "write",
            Some(Permission::Triage | Permission::Read) => "read",
            None => "none",
        };
        let role_name = role.map(|role| role.word().to_lowercase()).unwrap_or_default();
        ok(json!({ "permission": permission, "role_name": role_name, "user": user(login) }))
    }
}
