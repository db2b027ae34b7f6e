//! What the token can reach, found out by reading alone.

use std::hash::Hash;

use drover_facts::{PrFacts, build};
use serde::Deserialize;

use super::paging::Row;
use super::snapshot::section;
use super::{Gitea, wire};
use crate::http::Request;
use crate::{Access, ForgeError, RepoName, Scope};

/// Lists that Drover has no use for. Gitea names a token's scopes only when it refuses one.
const OUT_OF_SCOPE: [&[&str]; 2] = [&["notifications", "new"], &["admin", "cron"]];

#[derive(Deserialize)]
struct Found {
    id: u64,
    user: Option<wire::User>,
    repository: Holder,
}

#[derive(Deserialize)]
struct Holder {
    full_name: String,
}

impl Row for Found {
    type Page = Option<Vec<Self>>;
    const SOME_ARE_HIDDEN: bool = true;

    fn key(&self) -> impl Eq + Hash + use<> {
        self.id
    }
}

impl Gitea {
    pub(crate) fn access(&self) -> Result<Access, ForgeError> {
        let repository = self.repository()?;
        let name = &repository.default_branch;
        let mut base = build!(PrFacts { repository: repository.facts(), base_ref: name.clone() });
        base.viewer_can_merge = Some(repository.is_writable());
        base.rules = section(self.base(name, Scope::Full).map(|found| {
            base.viewer_can_merge = found.viewer_can_merge.or(base.viewer_can_merge);
            found.rules
        }));
        base.policy = section(self.policy(name, None));
        base.base_sha = self.find_branch(name)?.map(|branch| branch.commit.id);
        base.head_sha.clone_from(&base.base_sha);
        Ok(Access {
            base,
            is_archived: repository.archived,
            scopes: OUT_OF_SCOPE.into_iter().find_map(|path| self.scopes_refused_at(path)),
            may_push: self.http.may_push(&self.repo),
            recent: self.recent_pulls()?.iter().map(|pull| pull.number).collect(),
        })
    }

    fn scopes_refused_at(&self, path: &[&str]) -> Option<Vec<String>> {
        let message =
            self.http.send(&Request::get(self.http.url(path.iter().copied()))).ok()?.message();
        let (_, scopes) = message.split_once("token scope=")?;
        Some(scopes.split(',').map(|scope| scope.trim().to_owned()).collect())
    }

    pub(crate) fn busy_repositories(
        &self,
        author: Option<&str>,
    ) -> Result<Vec<RepoName>, ForgeError> {
        let search = || {
            let all = Request::get(self.http.url(["repos", "issues", "search"]));
            all.query("type", "pulls").query("state", "open").query("owner", self.repo.owner())
        };
        let is_by = |found: &Found, login| {
            wire::actor(found.user.as_ref()).is_some_and(|it| it.is_named(login))
        };
        let mut found = self.list::<Found>(search).whole()?;
        found.retain(|found| author.is_none_or(|login| is_by(found, login)));
        Ok(found.iter().filter_map(|found| found.repository.full_name.parse().ok()).collect())
    }
}
