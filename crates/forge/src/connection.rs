//! Where a forge is, and how to talk to it.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use drover_facts::{PrFacts, PrNumber, Sha, Time};
use url::Url;

use crate::{ForgeError, RepoName};

/// An API token. It has no `Display`, and its `Debug` hides it.
#[derive(Clone)]
pub struct Token {
    secret: String,
    source: Option<String>,
}

/// The text could not be sent in a header.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the token is empty, or holds a space or another character that no token has")]
pub struct InvalidToken;

impl Token {
    /// Takes a token, less the white space that a file or a pipe leaves around it.
    pub fn new(secret: &str) -> Result<Self, InvalidToken> {
        let secret = secret.trim();
        let is_valid = !secret.is_empty() && secret.bytes().all(|byte| byte.is_ascii_graphic());
        is_valid.then(|| Self { secret: secret.to_owned(), source: None }).ok_or(InvalidToken)
    }

    /// Says where it was found, such as `GH_TOKEN`, for the message if it is rejected.
    pub fn found_in(self, source: &str) -> Self {
        Self { source: Some(source.to_owned()), ..self }
    }

    pub(crate) fn rejected_by(&self, host: &str) -> ForgeError {
        let source = self.source.as_ref().map(|source| format!(" from {source}"));
        ForgeError::Unauthorized(format!("{host} rejected the token{}", source.unwrap_or_default()))
    }

    /// The secret itself, for an `Authorization` header and nothing else.
    pub fn expose(&self) -> &str {
        &self.secret
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Token(hidden)")
    }
}

/// The address and credentials of one forge.
#[derive(Clone)]
pub struct Connection {
    /// The root of the REST API, such as `https://api.github.com` or `https://example.org/api/v1`.
    pub api_url: Url,
    /// GitHub's GraphQL endpoint, where it is not the usual one beside `api_url`.
    pub graphql_url: Option<Url>,
    /// The token. It is sent to the origins of these two addresses only.
    pub token: Token,
    /// How long the forge may go on failing before requests give up.
    pub patience: Duration,
    /// The pause before the first retry; each later pause is twice as long. Writes to GitHub are
    /// four of these apart.
    pub first_pause: Duration,
    /// How soon after a write a wait looks again.
    pub first_look: Duration,
    /// Told of each request as it ends.
    pub observer: Option<Observer>,
    /// Told of each write before it is sent, and again, with the cause, if it fails.
    pub on_write: Option<WriteObserver>,
}

/// A function that is told of each write.
pub type WriteObserver = Arc<dyn Fn(&Write, Option<&str>) + Send + Sync>;

/// One change that is asked of a forge.
#[derive(Debug, Clone)]
pub struct Write {
    /// The pull request, where the write names one.
    pub number: Option<PrNumber>,
    /// The head that it was read at.
    pub head: Option<Sha>,
    /// What is asked, such as `merge by squash`. It may quote untrusted text.
    pub what: String,
}

impl Write {
    pub(crate) fn on(pr: &PrFacts, what: impl Into<String>) -> Self {
        Self { head: pr.head_sha.clone(), ..Self::to(Some(pr.number), what) }
    }

    pub(crate) fn to(number: Option<PrNumber>, what: impl Into<String>) -> Self {
        Self { number, head: None, what: what.into() }
    }
}

/// A function that is told of each request.
pub type Observer = Arc<dyn Fn(&Exchange) + Send + Sync>;

impl Connection {
    /// A connection that gives up within 30 seconds.
    pub fn new(api_url: Url, token: Token) -> Self {
        Self {
            api_url,
            graphql_url: None,
            token,
            patience: Duration::from_secs(25),
            first_pause: Duration::from_millis(250),
            first_look: Duration::from_secs(2),
            observer: None,
            on_write: None,
        }
    }

    /// Where git reaches a repository. It is made from the API's address, so that the token goes to
    /// no other server.
    pub fn git_url(&self, repo: &RepoName) -> String {
        let api = self.api_url.as_str().trim_end_matches('/');
        let site = match api.strip_suffix("/api/v1").or(api.strip_suffix("/api/v3")) {
            Some(site) => site.to_owned(),
            None if api == "https://api.github.com" || api.ends_with(".ghe.com") => {
                api.replacen("//api.", "//", 1)
            }
            None => api.to_owned(),
        };
        format!("{site}/{repo}.git")
    }

    pub(crate) fn write_gap(&self) -> Duration {
        self.first_pause * 4
    }
}

/// One request and how it ended.
#[derive(Debug, Clone)]
pub struct Exchange {
    /// The method and the path, or the GraphQL operation.
    pub request: String,
    /// The HTTP status, if a reply came.
    pub status: Option<u16>,
    /// How long it took.
    pub elapsed: Duration,
    /// The quota after it, if the forge keeps one.
    pub quota: Option<Quota>,
}

/// One of the forge's hourly budgets.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Quota {
    /// Which budget: `graphql`, or `core` for REST.
    pub resource: String,
    /// Its size.
    pub limit: u32,
    /// What is left.
    pub remaining: u32,
    /// What the last request cost, where the forge says.
    pub cost: Option<u32>,
    /// When it fills again.
    pub resets_at: Time,
}
