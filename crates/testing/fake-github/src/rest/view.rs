//! JSON that several endpoints share.

use serde_json::{Value, json};

use super::Call;
use crate::model::{App, MergeMethod, Permission, Time, bot_name, stamp};
use crate::node_id;

pub(super) fn user(login: &str) -> Value {
    let (kind, prefix) = if bot_name(login).is_some() { ("Bot", "BOT") } else { ("User", "U") };
    let id = App::id_for(bot_name(login).unwrap_or(login));
    json!({ "login": login, "id": id, "node_id": format!("{prefix}_0_{login}"), "type": kind })
}

pub(super) fn when(time: impl Into<Option<Time>>) -> Value {
    time.into().map(stamp).into()
}

impl Call<'_> {
    pub(super) fn show_repo(&self) -> Value {
        let repo = self.repo();
        json!({
            "id": repo.id,
            "node_id": node_id::of("R", repo, 0),
            "name": repo.name(),
            "full_name": repo.full_name,
            "owner": { "login": repo.owner(), "type": "Organization" },
            "private": repo.private,
            "archived": repo.archived,
            "fork": false,
            "html_url": self.url(""),
            "default_branch": repo.default_branch,
            "allow_merge_commit": repo.merge_methods.contains(&MergeMethod::Merge),
            "allow_squash_merge": repo.merge_methods.contains(&MergeMethod::Squash),
            "allow_rebase_merge": repo.merge_methods.contains(&MergeMethod::Rebase),
            "delete_branch_on_merge": repo.delete_branch_on_merge,
            "permissions": { "admin": repo.permission == Permission::Admin, "push": repo.can_write(), "pull": true },
        })
    }
}
