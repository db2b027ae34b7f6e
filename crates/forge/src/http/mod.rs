//! The transport that both adapters share.

mod client;
mod looks;
mod pace;
mod reply;
mod retry;
mod roots;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::Read;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

pub(crate) use reqwest::Method;
use reqwest::StatusCode;
use reqwest::blocking::{Client, Response};
use reqwest::header::{HeaderMap, LOCATION};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use self::client::REQUEST_TIMEOUT;
pub(crate) use self::client::{Route, root_cause};
use self::looks::LastWrite;
pub(crate) use self::pace::Pace;
use self::pace::Turns;
pub(crate) use self::reply::Reply;
#[cfg(feature = "github")]
pub(crate) use self::reply::TOO_QUICKLY;
use self::retry::Outage;
pub(crate) use self::retry::Retry;
use crate::{Connection, Exchange, ForgeError, RepoName, Write};

/// Gitea leaves a merge half done if its caller hangs up, and a large repository takes minutes.
const SLOW_WRITE_TIMEOUT: Duration = Duration::from_mins(10);
const MAX_REDIRECTS: usize = 5;
const MAX_REPLY_BYTES: u64 = 128 << 20;

/// One request.
pub(crate) struct Request {
    pub(crate) method: Method,
    pub(crate) url: Url,
    pub(crate) body: Option<Value>,
    pub(crate) headers: Vec<(&'static str, String)>,
    pub(crate) retry: Retry,
    pub(crate) pace: Pace,
    /// Whether it is a write that is waited for however long other requests may take.
    pub(crate) is_slow: bool,
    /// Whether it goes to the git server, which takes the token as a password.
    pub(crate) is_git: bool,
    /// The GraphQL operation, for the log.
    pub(crate) operation: Option<&'static str>,
}

impl Request {
    pub(crate) fn get(url: Url) -> Self {
        Self {
            method: Method::GET,
            url,
            body: None,
            headers: Vec::new(),
            retry: Retry::Read,
            pace: Pace::Free,
            is_slow: false,
            is_git: false,
            operation: None,
        }
    }

    pub(crate) fn write(method: Method, url: Url, body: Option<Value>) -> Self {
        Self { method, body, retry: Retry::Write, ..Self::get(url) }
    }

    pub(crate) fn query(mut self, key: &str, value: impl ToString) -> Self {
        self.url.query_pairs_mut().append_pair(key, &value.to_string());
        self
    }

    #[cfg(feature = "github")]
    pub(crate) fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.retain(|(present, _)| *present != name);
        self.headers.push((name, value.into()));
        self
    }
}

/// Sends requests to one forge.
pub(crate) struct Http {
    connection: Connection,
    /// Built on first use.
    clients: Mutex<HashMap<Route, Client>>,
    outage: Outage,
    turns: Turns,
    pub(crate) last_write: LastWrite,
}

impl Http {
    pub(crate) fn new(connection: Connection) -> Self {
        Self {
            last_write: LastWrite::new(connection.first_look),
            connection,
            clients: Mutex::default(),
            outage: Outage::default(),
            turns: Turns::default(),
        }
    }

    pub(crate) fn connection(&self) -> &Connection {
        &self.connection
    }

    /// The address of a REST resource. Each segment is escaped, so it may be any text.
    pub(crate) fn url<'a>(&self, segments: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.connection.api_url.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }

    /// The reply, whatever its status, unless that is a 401, a rate limit or a server fault.
    pub(crate) fn send(&self, request: &Request) -> Result<Reply, ForgeError> {
        self.exchange(request, Ok)
    }

    /// The decoded body of a successful reply, or `None` for a 404.
    pub(crate) fn fetch<T: DeserializeOwned>(
        &self,
        request: &Request,
    ) -> Result<Option<T>, ForgeError> {
        self.exchange(request, |reply| match reply.status {
            404 => Ok(None),
            _ => reply.success()?.json().map(Some),
        })
    }

    /// Like [`send`](Self::send), and also retries when `decode` finds a passing fault in the body.
    pub(crate) fn exchange<T>(
        &self,
        request: &Request,
        decode: impl Fn(Reply) -> Result<T, ForgeError>,
    ) -> Result<T, ForgeError> {
        let attempt = |time_left: Duration| {
            let started = Instant::now();
            let timeout = Some(if request.is_slow {
                SLOW_WRITE_TIMEOUT
            } else {
                time_left.min(REQUEST_TIMEOUT)
            });
            let reply = self.follow(request, timeout, true).and_then(|open| self.read(open));
            self.observe(request, started, reply.as_ref().ok());
            let host = request.url.host_str().unwrap_or_default();
            decode(reply?.screened(host, &self.connection.token)?)
        };
        self.turns.take(request.pace, self.connection.write_gap(), || {
            self.outage.retry(&self.connection, request.retry, attempt)
        })
    }

    /// Makes a write. Its observer hears of it first, so that a kill cannot leave it unrecorded.
    pub(crate) fn write<T, E: ToString>(
        &self,
        write: &Write,
        send: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let tell = |failure: Option<&str>| {
            self.connection.on_write.iter().for_each(|it| it(write, failure))
        };
        tell(None);
        send()
            .inspect(|_| self.last_write.is_now())
            .inspect_err(|error| tell(Some(&error.to_string())))
    }

    /// Whether the token may push, by the first request of a push, which only reads.
    pub(crate) fn may_push(&self, repo: &RepoName) -> Option<bool> {
        let url = format!("{}/info/refs?service=git-receive-pack", self.connection.git_url(repo));
        let request =
            Request { is_git: true, retry: Retry::Optional, ..Request::get(url.parse().ok()?) };
        let status = self.send(&request).ok()?.status;
        matches!(status, 200 | 403).then_some(status == 200)
    }

    /// A body of any size as a stream, or `None` if it is absent or has expired.
    /// The token follows a renamed repository, and never a redirect to a signed address.
    pub(crate) fn download(
        &self,
        request: &Request,
    ) -> Result<Option<Box<dyn Read + Send>>, ForgeError> {
        self.outage.retry(&self.connection, request.retry, |_| {
            let started = Instant::now();
            // With no timeout of its own, a request has the client's for each read.
            let response = self.follow(request, None, false)?;
            let head = Reply::new(response.status().as_u16(), HeaderMap::new(), Vec::new());
            self.observe(request, started, Some(&head));
            match head.status {
                200..300 if !reply::is_html(response.headers()) => {
                    Ok(Some(Box::new(response) as Box<dyn Read + Send>))
                }
                404 | 410 => Ok(None),
                _ => {
                    let host = request.url.host_str().unwrap_or_default();
                    Err(self.read(response)?.screened(host, &self.connection.token)?.refusal())
                }
            }
        })
    }

    /// Follows redirects by hand, since a renamed repository must get the same method and body.
    fn follow(
        &self,
        request: &Request,
        timeout: Option<Duration>,
        token_follows_any: bool,
    ) -> Result<Response, ForgeError> {
        let (mut url, mut has_token) = (request.url.clone(), true);
        for _ in 0..=MAX_REDIRECTS {
            let mut builder = self.client(&url)?.request(request.method.clone(), url.clone());
            let token = self.connection.token.expose();
            if has_token && request.is_git {
                builder = builder.basic_auth("x-access-token", Some(token));
            } else if has_token {
                builder = builder.bearer_auth(token);
            }
            for (name, value) in &request.headers {
                builder = builder.header(*name, value);
            }
            if let Some(body) = &request.body {
                builder = builder.json(body);
            }
            if let Some(timeout) = timeout {
                builder = builder.timeout(timeout);
            }
            let response = builder.send().map_err(|error| transport_error(&url, error))?;
            let location = response.headers().get(LOCATION).and_then(|value| value.to_str().ok());
            match location.and_then(|location| url.join(location).ok()) {
                Some(next) if response.status().is_redirection() => {
                    let is_rename = response.status() == StatusCode::MOVED_PERMANENTLY;
                    has_token &= next.origin() == url.origin() && (token_follows_any || is_rename);
                    url = next;
                }
                _ => return Ok(response),
            }
        }
        Err(ForgeError::Malformed("too many redirects".to_owned()))
    }

    fn read(&self, response: Response) -> Result<Reply, ForgeError> {
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let mut body = Vec::new();
        response.take(MAX_REPLY_BYTES + 1).read_to_end(&mut body).map_err(|error| {
            ForgeError::Interrupted(format!("the reply was cut off ({})", root_cause(&error)))
        })?;
        if body.len() as u64 > MAX_REPLY_BYTES {
            return Err(ForgeError::Overloaded("the reply is larger than 128 MiB".to_owned()));
        }
        // Error bodies end up in messages, and a proxy may echo the request's headers.
        let token = self.connection.token.expose();
        if status >= 400 && token.len() >= 8 {
            body = String::from_utf8_lossy(&body).replace(token, "[token]").into_bytes();
        }
        Ok(Reply::new(status, headers, body))
    }

    fn client(&self, url: &Url) -> Result<Client, ForgeError> {
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(match clients.entry(Route::to(url)) {
            Entry::Occupied(built) => built.get().clone(),
            Entry::Vacant(place) => {
                let client = place.key().client()?;
                place.insert(client).clone()
            }
        })
    }

    fn observe(&self, request: &Request, started: Instant, reply: Option<&Reply>) {
        let Some(observer) = &self.connection.observer else { return };
        let line = format!("{} {}", request.method, request.url.path());
        observer(&Exchange {
            request: request.operation.map_or(line.clone(), |name| format!("{line} {name}")),
            status: reply.map(|reply| reply.status),
            elapsed: started.elapsed(),
            quota: reply.and_then(Reply::quota),
        });
    }
}

fn transport_error(url: &Url, error: reqwest::Error) -> ForgeError {
    // The origin alone, since a signed address is a secret.
    let origin = url.origin().ascii_serialization();
    let was_sent = !(error.is_connect() || error.is_builder());
    let cause = format!("{origin}: {}", root_cause(&error.without_url()));
    if was_sent { ForgeError::Interrupted(cause) } else { ForgeError::Unreachable(cause) }
}
