//! Finding an object by its global id.

use super::checks::app;
use super::scope::{InPull, InRepo};
use crate::graphql::resolver::Context;
use crate::graphql::value::{Problem, Value};
use crate::model::Commit;
use crate::node_id::NodeId;

pub(in crate::graphql) fn node<'a>(context: &'a Context<'a>, id: &str) -> Value<'a> {
    let found = NodeId::parse(id).and_then(|id| match id.kind {
        "A" => {
            let commits = context.world.repos.iter().flat_map(|repo| repo.commits.values());
            let mut apps = commits.flat_map(|commit| &commit.suites).map(|suite| &suite.app);
            apps.find(|it| it.slug == id.key).map(app)
        }
        "U" | "BOT" | "T" | "O" => account(context, &id),
        _ => {
            let repo = context.world.repos.iter().find(|repo| repo.id == id.repo)?;
            InRepo { context, repo }.node(&id)
        }
    });
    found.ok_or_else(|| Problem::no_node(id)).into()
}

/// An account exists if it has been named anywhere.
fn account<'a>(context: &'a Context<'a>, id: &NodeId<'_>) -> Option<Value<'a>> {
    let world = context.world;
    let pulls = world.repos.iter().flat_map(|repo| repo.pulls.values());
    let in_pulls = pulls.flat_map(|pull| {
        let texts = pull.comments.iter().chain(pull.reviews.iter().map(|review| &review.text));
        texts.map(|text| &text.author).chain([&pull.author]).chain(&pull.review_requests)
    });
    let teams = world.teams.iter().flat_map(|(name, members)| members.iter().chain([name]));
    let logins = world.tokens.values().map(|token| &token.login).chain(teams).chain(in_pulls);
    let owners = world.repos.iter().map(|repo| repo.owner());
    let login = owners.chain(logins.map(String::as_str)).find(|login| *login == id.key)?;
    Some(if id.kind == "O" { context.organization(login) } else { context.actor(login) })
}

impl<'a> InRepo<'a> {
    fn node(self, id: &NodeId<'_>) -> Option<Value<'a>> {
        let repo = self.repo;
        match id.kind {
            "R" => Some(self.repository()),
            "REF" => self.reference(id.key),
            "MQ" => self.merge_queue(id.key),
            "PRS" => {
                Some(self.stack(repo.stacks.iter().find(|it| it.number.to_string() == id.key)?))
            }
            "W" => {
                let suites = repo.commits.values().flat_map(|commit| &commit.suites);
                let mut runs = suites.filter_map(|suite| suite.run.as_ref());
                Some(self.workflow(runs.find(|run| run.workflow_id.to_string() == id.key)?))
            }
            "LA" => {
                let mut labels = repo.pulls.values().flat_map(|pull| &pull.labels);
                Some(self.label(labels.find(|name| *name == id.key)?))
            }
            "C" | "SCR" | "STA" | "CS" | "WFR" | "CR" | "SC" => {
                self.on_commit(repo.commits.get(id.parent())?, id)
            }
            _ => self.at(repo.pulls.get(&id.parent().parse().ok()?)?).node(id),
        }
    }

    fn on_commit(self, commit: &'a Commit, id: &NodeId<'_>) -> Option<Value<'a>> {
        let is = |candidate| id.child() == Some(candidate);
        let suite = || commit.suites.iter().find(|suite| is(suite.id));
        match id.kind {
            "SCR" => self.rollup(commit),
            "STA" => self.status(commit),
            "CS" => Some(self.suite(commit, suite()?)),
            "WFR" => self.workflow_run(commit, suite()?),
            "CR" => {
                let (suite, check) = commit.checks().find(|(_, check)| is(check.id))?;
                Some(self.check_run(commit, suite, check))
            }
            "SC" => Some(self.status_context(commit, commit.statuses.iter().find(|it| is(it.id))?)),
            _ => Some(self.commit(commit)),
        }
    }
}

impl<'a> InPull<'a> {
    fn node(self, id: &NodeId<'_>) -> Option<Value<'a>> {
        let (pull, viewer) = (self.pull, self.viewer());
        let is = |candidate| id.child() == Some(candidate);
        match id.kind {
            _ if pull.unreadable => Some(self.context.refusal()),
            "PR" => Some(self.pull_request()),
            "MQE" => self.queue_entry(),
            "PRSE" => self.stack_entry(),
            "PRC" => {
                Some(self.pull_commit(pull.commits.iter().find(|oid| id.key.ends_with(*oid))?))
            }
            "RR" => Some(
                self.review_request(pull.review_requests.iter().find(|it| id.key.ends_with(*it))?),
            ),
            "MQEV" => Some(self.queue_event(pull.queue_events.iter().find(|it| is(it.id))?)),
            "EV" => Some(self.event(pull.events.iter().find(|it| is(it.id))?)),
            "IC" => Some(self.issue_comment(pull.comments.iter().find(|it| is(it.id))?)),
            "PRR" => Some(
                self.review(pull.reviews.iter().find(|it| is(it.id) && it.is_visible_to(viewer))?),
            ),
            "PRRT" => Some(
                self.thread(pull.threads.iter().find(|it| is(it.id) && it.is_visible_to(viewer))?),
            ),
            "PRRC" => {
                let mut inline = pull.inline_comments();
                let (thread, comment) =
                    inline.find(|(_, it)| is(it.id) && it.is_visible_to(viewer))?;
                Some(self.inline_comment(thread, comment))
            }
            _ => None,
        }
    }
}
