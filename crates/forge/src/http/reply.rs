//! What a reply means.

use chrono::{DateTime, TimeDelta, Utc};
use drover_facts::{Time, parse_time};
use reqwest::header::HeaderMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::error::Category;

use crate::{ForgeError, Quota, Token};

/// GitHub's pause for a rate limit that names no time.
const UNNAMED_PAUSE: TimeDelta = TimeDelta::seconds(60);
/// How GitHub words its limit on posting, which it sends as a failed validation.
pub(crate) const TOO_QUICKLY: &str = "submitted too quickly";
const MAX_MESSAGE_CHARS: usize = 300;
const NOT_JSON: &str = "the reply is not JSON, as when the address is not the API's";

/// A whole reply.
pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) body: Vec<u8>,
    headers: HeaderMap,
}

impl Reply {
    pub(super) fn new(status: u16, headers: HeaderMap, body: Vec<u8>) -> Self {
        Self { status, body, headers }
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The reply if its status is a success, else its [`refusal`](Self::refusal).
    pub(crate) fn success(self) -> Result<Self, ForgeError> {
        if (200..300).contains(&self.status) { Ok(self) } else { Err(self.refusal()) }
    }

    pub(crate) fn json<T: DeserializeOwned>(&self) -> Result<T, ForgeError> {
        serde_json::from_slice(&self.body).map_err(|error| match error.classify() {
            Category::Data => ForgeError::Malformed(error.to_string()),
            Category::Eof => ForgeError::Interrupted("the reply was cut off".to_owned()),
            _ => ForgeError::Interrupted(NOT_JSON.to_owned()),
        })
    }

    /// The forge's own explanation, or nothing where the body is a web page.
    pub(crate) fn message(&self) -> String {
        let body: serde_json::Value = serde_json::from_slice(&self.body).unwrap_or_default();
        let parts = [&body["message"], &body["errors"][0]["message"], &body["errors"][0]];
        let message = parts.iter().filter_map(|part| part.as_str()).collect::<Vec<_>>().join(": ");
        message.chars().take(MAX_MESSAGE_CHARS).collect()
    }

    /// The error for a status that the caller has no better reading of.
    pub(crate) fn refusal(&self) -> ForgeError {
        match self.status {
            403 => self.forbidden(&self.summary()),
            _ => ForgeError::Rejected(self.summary()),
        }
    }

    /// A refusal, with the page that cures it where single sign-on is the cause.
    pub(crate) fn forbidden(&self, message: &str) -> ForgeError {
        let sign_on = self.header("x-github-sso").and_then(|value| value.split_once("url="));
        ForgeError::Forbidden(match sign_on {
            Some((_, url)) => format!("{message} (authorise the token at {url})"),
            None => message.to_owned(),
        })
    }

    /// The error for a reply known to be a rate limit.
    pub(crate) fn rate_limited(&self) -> ForgeError {
        let now = Utc::now();
        let named = self.header("retry-after").and_then(|value| match value.parse::<u32>() {
            Ok(seconds) => Some(now + TimeDelta::seconds(seconds.into())),
            Err(_) => parse_time(value),
        });
        let reset = self.resets_at().filter(|_| self.number("x-ratelimit-remaining") == Some(0));
        ForgeError::RateLimited(named.or(reset).unwrap_or(now + UNNAMED_PAUSE))
    }

    /// Turns the statuses that mean the same for every request into errors.
    pub(super) fn screened(self, host: &str, token: &Token) -> Result<Self, ForgeError> {
        match self.status {
            401 => Err(token.rejected_by(host)),
            429 => Err(self.rate_limited()),
            403 if self.is_limit() => Err(self.rate_limited()),
            422 if self.message().contains(TOO_QUICKLY) => Err(self.rate_limited()),
            503 if self.header("retry-after").is_some() => Err(self.rate_limited()),
            502 | 504 => Err(ForgeError::Overloaded(self.summary())),
            408 | 500.. => Err(ForgeError::Interrupted(self.summary())),
            // A proxy's page must not pass for a file, a log or a write that was accepted.
            200..300 if is_html(&self.headers) && !self.body.trim_ascii().is_empty() => {
                Err(ForgeError::Interrupted(NOT_JSON.to_owned()))
            }
            _ => Ok(self),
        }
    }

    pub(super) fn quota(&self) -> Option<Quota> {
        #[derive(Deserialize)]
        struct Priced {
            data: Data,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Data {
            rate_limit: Cost,
        }
        #[derive(Deserialize)]
        struct Cost {
            cost: u32,
        }
        Some(Quota {
            resource: self.header("x-ratelimit-resource").unwrap_or("core").to_owned(),
            limit: self.number("x-ratelimit-limit")?,
            remaining: self.number("x-ratelimit-remaining")?,
            cost: self.json::<Priced>().ok().map(|priced| priced.data.rate_limit.cost),
            resets_at: self.resets_at()?,
        })
    }

    fn is_limit(&self) -> bool {
        let message = self.message().to_lowercase();
        self.header("retry-after").is_some()
            || self.number("x-ratelimit-remaining") == Some(0)
            || message.contains("rate limit")
            || message.contains("abuse detection")
    }

    fn summary(&self) -> String {
        match self.message() {
            message if message.is_empty() => format!("HTTP {}", self.status),
            message => format!("{message} (HTTP {})", self.status),
        }
    }

    fn resets_at(&self) -> Option<Time> {
        DateTime::from_timestamp(self.number("x-ratelimit-reset")?.into(), 0)
    }

    fn number(&self, header: &str) -> Option<u32> {
        self.header(header)?.parse().ok()
    }
}

/// Neither forge labels anything in its API so, not even a file of HTML.
pub(super) fn is_html(headers: &HeaderMap) -> bool {
    headers.get("content-type").is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"))
}
