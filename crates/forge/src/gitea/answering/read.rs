//! Reactions, teams, commits and the diff.

use drover_facts::{Activity, PrFacts, Reaction, Sha, Time, build};
use serde::Deserialize;

use crate::gitea::{Gitea, wire};
use crate::http::Request;
use crate::reviews::{no_team, path_parts, team_name};
use crate::{ForgeError, PullCommit, ReviewExtras};

#[derive(Deserialize)]
struct WireReaction {
    content: String,
    user: Option<wire::User>,
    created_at: Time,
}

#[derive(Deserialize)]
struct Teams {
    data: Vec<Team>,
}

#[derive(Deserialize)]
struct Team {
    id: u64,
    name: String,
}

#[derive(Deserialize)]
struct Variable {
    data: String,
}

impl Gitea {
    pub(crate) fn review_extras(&self, pr: &PrFacts) -> Result<ReviewExtras, ForgeError> {
        let reactions: Option<Vec<WireReaction>> =
            self.read(&self.get(&["issues", &pr.number.to_string(), "reactions"]))?;
        let reactions = reactions.into_iter().flatten().map(|wire| {
            let (author, at) = (wire::actor(wire.user.as_ref()), Some(wire.created_at));
            build!(Reaction { content: wire.content, author, at })
        });
        let committed = pr.head_sha.as_ref().map(|head| self.commit_time(head)).transpose()?;
        let mut opening = [build!(Activity { author: pr.author.clone() })];
        self.associate(&self.repository()?.owner, &mut opening)?;
        let [Activity { association, .. }] = opening;
        Ok(ReviewExtras {
            reactions: reactions.collect(),
            head_committed_at: committed.flatten(),
            author_association: association,
        })
    }

    pub(crate) fn variable(&self, name: &str) -> Result<Option<String>, ForgeError> {
        let variable = self.http.fetch::<Variable>(&self.get(&["actions", "variables", name]))?;
        Ok(variable.map(|variable| variable.data))
    }

    pub(crate) fn team_members(&self, team: &str) -> Result<Vec<String>, ForgeError> {
        let (organisation, name) = team_name(team, &self.repo)?;
        let search = Request::get(self.http.url(["orgs", organisation, "teams", "search"]));
        let found = self.http.fetch::<Teams>(&search.query("q", name).query("limit", 50))?;
        let mut teams = found.into_iter().flat_map(|found| found.data);
        let team = teams.find(|team| team.name.eq_ignore_ascii_case(name));
        let id = team.ok_or_else(|| no_team(organisation, name))?.id.to_string();
        let members =
            self.list::<wire::User>(|| Request::get(self.http.url(["teams", &id, "members"])));
        Ok(members.whole()?.into_iter().map(|member| member.login).collect())
    }

    pub(crate) fn pull_commits(&self, pr: &PrFacts) -> Result<Vec<PullCommit>, ForgeError> {
        // The pull request's own list trails a push by seconds, so the commits are named instead.
        let (Some(head), Some(base)) = (&pr.head_sha, &pr.base_sha) else { return Ok(Vec::new()) };
        self.commits_between(head, base)
    }

    pub(crate) fn file_at(&self, commit: &Sha, path: &str) -> Result<Option<Vec<u8>>, ForgeError> {
        if path_parts(path).is_none() {
            return Ok(None);
        }
        self.file(commit, path)
    }
}
