//! The schema's object types, each as a table of fields over the model.

mod actor;
mod checks;
mod conversation;
mod git;
mod node;
mod pull;
mod query;
mod queue;
mod repository;
mod rules;

pub(super) use node::node;
pub(super) use query::query;

use super::resolver::Context;
use crate::model::{PullRequest, Repo};

/// A repository as one request sees it.
#[derive(Clone, Copy)]
struct InRepo<'a> {
    context: &'a Context<'a>,
    repo: &'a Repo,
}

/// A pull request as one request sees it.
#[derive(Clone, Copy)]
struct InPull<'a> {
    context: &'a Context<'a>,
    repo: &'a Repo,
    pull: &'a PullRequest,
}

impl<'a> InRepo<'a> {
    fn url(self, rest: &str) -> String {
        self.context.world.web_url(self.repo, rest)
    }

    fn id(self, kind: &str, key: impl std::fmt::Display) -> String {
        crate::node_id::of(kind, self.repo, key)
    }

    fn at(self, pull: &'a PullRequest) -> InPull<'a> {
        InPull { context: self.context, repo: self.repo, pull }
    }
}

impl<'a> InPull<'a> {
    fn up(self) -> InRepo<'a> {
        InRepo { context: self.context, repo: self.repo }
    }

    fn url(self, rest: &str) -> String {
        self.up().url(&format!("/pull/{}{rest}", self.pull.number))
    }

    fn id(self, kind: &str, id: u64) -> String {
        crate::node_id::in_pull(kind, self.repo, self.pull, id)
    }

    fn viewer(self) -> &'a str {
        &self.context.caller.login
    }
}
