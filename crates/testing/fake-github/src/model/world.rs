//! The whole server: repositories, tokens, budgets and standing switches.

use std::collections::BTreeMap;
use std::time::Duration;

use chrono::TimeDelta;

use super::{Clock, Repo, Time, ago};
use crate::{TOKEN, VIEWER};

/// Everything that the fake knows.
pub struct World {
    /// The repositories, oldest first.
    pub repos: Vec<Repo>,
    /// The valid tokens. [`TOKEN`] is here from the start.
    pub tokens: BTreeMap<String, Token>,
    /// The host in web addresses.
    pub host: String,
    /// The hourly GraphQL points.
    pub graphql_budget: Budget,
    /// The hourly REST requests.
    pub rest_budget: Budget,
    /// How long every request takes.
    pub latency: Duration,
    /// The longest page that is served, whatever was asked for.
    pub page_cap: Option<usize>,
    /// A query that reads the checks or threads of more pull requests than this gets a 502.
    pub max_deep_prs: Option<usize>,
    /// The members of each team, by `org/slug`.
    pub teams: BTreeMap<String, Vec<String>>,
    /// The status page's components that are not operational: name and status.
    pub outages: BTreeMap<String, String>,
    pub(crate) forbidden: Vec<String>,
    pub(crate) enterprise_version: Option<String>,
    pub(crate) missing_fields: Vec<String>,
    pub(crate) clock: Clock,
    /// How many requests have arrived.
    pub(crate) request: u64,
}

/// Whom a token stands for, and what it may read.
#[derive(Clone, Debug)]
pub struct Token {
    /// The caller, as `alice` or `github-actions[bot]`.
    pub login: String,
    /// The kind of token.
    pub kind: TokenKind,
    /// A classic token's scopes. They are reported, and not enforced.
    pub scopes: Vec<String>,
    /// Whether it may only read the contents, whatever its account may do.
    pub is_read_only: bool,
}

/// The kinds of token, which GitHub refuses different things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Reads everything.
    Classic,
    /// Cannot read checks, but can read Actions runs and commit statuses.
    FineGrained,
    /// An App's or a workflow's token, which cannot read classic protection rules.
    Installation,
}

/// An hourly allowance. It runs on real time, as a client's waiting does.
#[derive(Clone, Debug)]
pub struct Budget {
    /// The allowance.
    pub limit: u64,
    /// What has been spent.
    pub used: u64,
    /// When `used` returns to zero.
    pub reset_at: Time,
}

impl Default for World {
    fn default() -> Self {
        let budget = Budget { limit: 5000, used: 0, reset_at: ago(-3600) };
        let token = Token::classic(VIEWER);
        Self {
            repos: Vec::new(),
            tokens: BTreeMap::from([(TOKEN.into(), token)]),
            host: "github.com".into(),
            graphql_budget: budget.clone(),
            rest_budget: budget,
            latency: Duration::ZERO,
            page_cap: None,
            max_deep_prs: None,
            teams: BTreeMap::new(),
            outages: BTreeMap::new(),
            forbidden: Vec::new(),
            enterprise_version: None,
            missing_fields: Vec::new(),
            clock: Clock::default(),
            request: 0,
        }
    }
}

impl World {
    /// The repository `owner/name`, which is created with one commit on `main` if it is new.
    pub fn repo(&mut self, full_name: &str) -> &mut Repo {
        let index = self.position(full_name).unwrap_or_else(|| {
            let id = 1000 + self.repos.len() as u64;
            self.repos.push(Repo::new(id, full_name, self.clock.clone()));
            self.repos.len() - 1
        });
        &mut self.repos[index]
    }

    /// The owner of the standard token, to change its login or kind.
    pub fn viewer(&mut self) -> &mut Token {
        self.tokens.get_mut(TOKEN).expect("the standard token has been removed")
    }

    /// Makes `token` valid for `login`.
    pub fn token(&mut self, token: &str, login: &str) -> &mut Token {
        let owner = Token::classic(login);
        self.tokens.entry(token.into()).insert_entry(owner).into_mut()
    }

    /// Answers `FORBIDDEN` for every object of a `Type`, for a `Type.field`, or for one list
    /// element, as in `StatusCheckRollupContextConnection.nodes.14`.
    pub fn forbid(&mut self, what: &str) {
        self.forbidden.push(what.into());
    }

    /// Lifts every [`forbid`](Self::forbid).
    pub fn allow_all(&mut self) {
        self.forbidden.clear();
    }

    /// Acts as an Enterprise Server whose schema lacks each `Type.field` or `Type`.
    pub fn enterprise(&mut self, version: &str, lacks: &[&str]) {
        self.enterprise_version = Some(version.into());
        self.missing_fields = lacks.iter().map(|&name| name.into()).collect();
    }

    /// The time that the next change will carry.
    pub fn now(&self) -> Time {
        self.clock.now()
    }

    /// Stops the clock at `time`.
    pub fn set_time(&mut self, time: Time) {
        self.clock.stop_at(time);
    }

    /// Moves the clock on and stops it there.
    pub fn advance(&mut self, seconds: i64) {
        self.set_time(self.now() + TimeDelta::seconds(seconds));
    }

    /// Does the background work that falls due as a request arrives.
    pub(crate) fn tick(&mut self) {
        self.request += 1;
        self.graphql_budget.renew();
        self.rest_budget.renew();
        self.repos.iter_mut().for_each(Repo::tick);
    }

    /// Finds a repository by its present name, or failing that by a former one.
    pub(crate) fn position(&self, full_name: &str) -> Option<usize> {
        let same = |name: &String| name.eq_ignore_ascii_case(full_name);
        let present = self.repos.iter().position(|repo| same(&repo.full_name));
        present.or_else(|| self.repos.iter().position(|repo| repo.former_names.iter().any(same)))
    }

    pub(crate) fn page_size(&self, asked: usize) -> usize {
        self.page_cap.map_or(asked, |cap| asked.min(cap.max(1)))
    }

    pub(crate) fn web_url(&self, repo: &Repo, rest: &str) -> String {
        format!("https://{}/{}{rest}", self.host, repo.full_name)
    }
}

impl Token {
    fn classic(login: &str) -> Self {
        let scopes = ["read:org", "repo", "workflow"].map(String::from).into();
        Self { login: login.into(), kind: TokenKind::Classic, scopes, is_read_only: false }
    }

    pub(crate) fn refusal(&self) -> &'static str {
        match self.kind {
            TokenKind::Installation => "Resource not accessible by integration",
            _ => "Resource not accessible by personal access token",
        }
    }
}

impl Budget {
    /// What is left.
    pub fn remaining(&self) -> u64 {
        self.limit.saturating_sub(self.used)
    }

    /// Leaves only `remaining`, until a reset that many seconds from now.
    pub fn leave(&mut self, remaining: u64, reset_in_seconds: i64) {
        self.used = self.limit.saturating_sub(remaining);
        self.reset_at = ago(-reset_in_seconds);
    }

    fn renew(&mut self) {
        if ago(0) >= self.reset_at {
            self.leave(self.limit, 3600);
        }
    }
}
