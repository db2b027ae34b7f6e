//! Where a request stands in the model.

use crate::graphql::resolver::Context;
use crate::model::{PullRequest, Repo};

/// A repository as one request sees it.
#[derive(Clone, Copy)]
pub(super) struct InRepo<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) repo: &'a Repo,
}

/// A pull request as one request sees it.
#[derive(Clone, Copy)]
pub(super) struct InPull<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) repo: &'a Repo,
    pub(super) pull: &'a PullRequest,
}

impl<'a> InRepo<'a> {
    pub(super) fn url(self, rest: &str) -> String {
        self.context.world.web_url(self.repo, rest)
    }

    pub(super) fn id(self, kind: &str, key: impl std::fmt::Display) -> String {
        crate::node_id::of(kind, self.repo, key)
    }

    pub(super) fn at(self, pull: &'a PullRequest) -> InPull<'a> {
        InPull { context: self.context, repo: self.repo, pull }
    }
}

impl<'a> InPull<'a> {
    pub(super) fn up(self) -> InRepo<'a> {
        InRepo { context: self.context, repo: self.repo }
    }

    pub(super) fn url(self, rest: &str) -> String {
        self.up().url(&format!("/pull/{}{rest}", self.pull.number))
    }

    pub(super) fn id(self, kind: &str, id: u64) -> String {
        crate::node_id::in_pull(kind, self.repo, self.pull, id)
    }

    pub(super) fn viewer(self) -> &'a str {
        &self.context.caller.login
    }
}
