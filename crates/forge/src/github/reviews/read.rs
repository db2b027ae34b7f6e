//! Reactions, teams, commits and the diff.

use drover_facts::{Actor, PrFacts, Sha, Time};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::github::GitHub;
use crate::github::graphql::{Call, decode};
use crate::github::pages::Pages;
use crate::github::reactions::{WireReaction, reaction};
use crate::http::Request;
use crate::reviews::{no_team, path_parts, team_name};
use crate::{CommitAuthor, ForgeError, PullCommit, ReviewExtras};

/// Where a list of a pull request's commits may have been cut, as REST's always is.
const MAX_COMMITS: usize = 250;
const TOO_LONG: &str = "list more than 3,000 items";

const EXTRAS: &str = "query ReviewExtras($owner: String!, $name: String!, $number: Int!) {
    rateLimit { cost }
    repository(owner: $owner, name: $name) {
        pullRequest(number: $number) {
            authorAssociation
            reactions(last: 100) { nodes { content createdAt user { login } } }
            commits(last: 1) { nodes { commit { oid committedDate } } }
        }
    }
}";
const COMMITS: &str =
    "query PullCommits($owner: String!, $name: String!, $number: Int!, $after: String) {
    rateLimit { cost }
    repository(owner: $owner, name: $name) {
        pullRequest(number: $number) {
            commits(first: 100, after: $after) {
                pageInfo { hasNextPage endCursor }
        nodes { commit {
          oid committedDate message author { name email user { login } } parents(first: 2) { nodes { oid } }
        } }
            }
        }
    }
}";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Extras {
    author_association: String,
    reactions: Page<WireReaction>,
    commits: Page<CommitNode>,
}

#[derive(Deserialize)]
struct Page<T> {
    nodes: Vec<T>,
}

#[derive(Deserialize)]
struct CommitNode {
    commit: Commit,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Commit {
    oid: Sha,
    committed_date: Time,
}

#[derive(Deserialize)]
struct Variable {
    value: String,
}

impl GitHub {
    pub(crate) fn review_extras(&self, pr: &PrFacts) -> Result<ReviewExtras, ForgeError> {
        let call = Call::read("ReviewExtras", EXTRAS, json!({ "number": pr.number }));
        let extras: Extras = self.graphql(&call)?.whole("/repository/pullRequest")?;
        let mut commits = extras.commits.nodes.into_iter().map(|node| node.commit);
        let head = commits.find(|commit| Some(&commit.oid) == pr.head_sha.as_ref());
        Ok(ReviewExtras {
            reactions: extras.reactions.nodes.into_iter().map(reaction).collect(),
            head_committed_at: head.map(|head| head.committed_date),
            author_association: Some(extras.author_association.into()),
        })
    }

    pub(crate) fn variable(&self, name: &str) -> Result<Option<String>, ForgeError> {
        let variable = self.http.fetch::<Variable>(&self.get(&["actions", "variables", name]))?;
        Ok(variable.map(|variable| variable.value))
    }

    pub(crate) fn team_members(&self, team: &str) -> Result<Vec<String>, ForgeError> {
        let (organisation, name) = team_name(team, &self.repo)?;
        let url = self.http.url(["orgs", organisation, "teams", name, "members"]);
        let members =
            self.bare_list::<Actor>(TOO_LONG, || Request { url: url.clone(), ..self.get(&[]) })?;
        let members = members.ok_or_else(|| no_team(organisation, name))?;
        Ok(members.into_iter().map(|member| member.login).collect())
    }

    pub(crate) fn pull_commits(&self, pr: &PrFacts) -> Result<Vec<PullCommit>, ForgeError> {
        let (mut commits, mut pages, mut after) = (Vec::new(), Pages::default(), None);
        loop {
            let variables = json!({ "number": pr.number, "after": after });
            let answer = self.graphql(&Call::read("PullCommits", COMMITS, variables))?;
            let page: Value = answer.whole("/repository/pullRequest/commits")?;
            after = pages.after(&page)?;
            for node in decode::<Page<Value>>(&page)?.nodes {
                commits.push(pull_commit(&node["commit"])?);
            }
            if after.is_none() {
                break;
            }
        }
        let has_head = commits.iter().any(|commit| Some(&commit.sha) == pr.head_sha.as_ref());
        match has_head || commits.len() < MAX_COMMITS {
            true => Ok(commits),
            false => Err(ForgeError::Unsupported("list more than 250 commits of a pull request")),
        }
    }

    pub(crate) fn file_at(&self, commit: &Sha, path: &str) -> Result<Option<Vec<u8>>, ForgeError> {
        let Some(parts) = path_parts(path) else { return Ok(None) };
        let url = self.get(&[&["contents"], parts.as_slice()].concat()).url;
        let request = Request::get(url).header("accept", "application/vnd.github.raw+json");
        let reply = self.http.send(&request.query("ref", commit))?;
        if reply.status == 404 { Ok(None) } else { Ok(Some(reply.success()?.body)) }
    }
}

fn pull_commit(wire: &Value) -> Result<PullCommit, ForgeError> {
    let text = |pointer| wire.pointer(pointer).and_then(Value::as_str).map(str::to_owned);
    let Commit { oid, committed_date } = decode(wire)?;
    let parents = decode::<Page<Value>>(&wire["parents"])?.nodes;
    Ok(PullCommit {
        sha: oid,
        committed_at: Some(committed_date),
        message: text("/message").unwrap_or_default(),
        parents: parents.iter().map(|parent| decode(&parent["oid"])).collect::<Result<_, _>>()?,
        author: CommitAuthor {
            name: text("/author/name").unwrap_or_default(),
            email: text("/author/email").unwrap_or_default(),
            login: text("/author/user/login"),
        },
    })
}
